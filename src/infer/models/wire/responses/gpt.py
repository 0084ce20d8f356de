"""What each of OpenAI's models accepts. Any other name, such as a deployment's, gets what the user asks for."""

from infer.core.messages import Json


def reasoning_fields(model: str, thinking: str) -> Json:
    if _is_openais(model) and not _reasons(model):
        return {}
    reasoning = {"effort": effort} if (effort := _effort(model, thinking)) else {}
    if thinking not in ("", "off"):
        reasoning["summary"] = "auto"  # never unasked: an organisation that is not verified gets a 400
    return {"include": ["reasoning.encrypted_content"]} | ({"reasoning": reasoning} if reasoning else {})


def takes_temperature(model: str, thinking: str) -> bool:
    return not _reasons(model) or _effort(model, thinking) == "none"


def has_strict_output(model: str) -> bool:
    name = _name(model)
    return _reasons(model) or (name.startswith(("gpt-4o", "gpt-4.1")) and name != "gpt-4o-2024-05-13")


def _effort(model: str, thinking: str) -> str:
    name, release = _name(model), _version(model)
    if "-pro" in name and release >= (5, 0):
        return "high" if thinking == "high" else ""  # the one level that all of them take
    if thinking != "off":
        return "medium" if thinking == "on" else thinking
    if (5, 0) <= release < (6, 0) and "codex" not in name:
        return "minimal" if release == (5, 0) else "none"
    return "low" if _reasons(model) else ""


def _reasons(model: str) -> bool:
    name = _name(model)
    is_o_series = name[:1] == "o" and name[1:2].isdecimal()
    return is_o_series or name.startswith("codex-") or (_version(model) >= (5, 0) and "-chat" not in name)


def _is_openais(model: str) -> bool:
    return _version(model) > (0, 0) or _name(model).startswith("chatgpt-")


def _version(model: str) -> tuple[int, int]:
    """(5, 1) for gpt-5.1-codex, (4, 0) for gpt-4o, and (0, 0) for any other kind of name."""
    family, _, rest = _name(model).partition("-")
    major, _, minor = rest.partition("-")[0].removesuffix("o").partition(".")
    if family != "gpt" or not major.isdecimal():
        return 0, 0
    return int(major), int(minor) if minor.isdecimal() else 0


def _name(model: str) -> str:
    return model.lower().rpartition("/")[2].removeprefix("ft:")
