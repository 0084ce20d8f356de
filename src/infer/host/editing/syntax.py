"""Whether a file of a common language parses."""

import os
import re
import warnings
from collections.abc import Callable

SHELL_SCRIPT = re.compile(r"#!.*\b(ba|da)?sh\b")
MAX_CHECKED = 1 << 20


def syntax_error(path: str, text: str) -> str:
    """The first error, or "" if there is none or the language is unknown."""
    check = _shell if SHELL_SCRIPT.match(text) else CHECKS.get(os.path.splitext(path)[1].lower())
    if not check or len(text) > MAX_CHECKED:
        return ""
    try:
        check(text)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RecursionError, MemoryError) as error:
        return " ".join(str(error).split())[:300]
    return ""


def _python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        compile(text, "<edited>", "exec", dont_inherit=True)


def _json(text: str) -> None:
    import json

    json.loads(text)


def _toml(text: str) -> None:
    import tomllib

    tomllib.loads(text)


def _yaml(text: str) -> None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    try:
        list(YAML(typ="safe", pure=True).parse(text))
    except MarkedYAMLError as error:
        raise ValueError(f"{error.problem} (line {error.problem_mark.line + 1})") from None
    except YAMLError as error:
        raise ValueError(error) from None


def _shell(text: str) -> None:
    import subprocess

    parsed = subprocess.run(["bash", "-n", "-O", "extglob"], input=text.encode(), capture_output=True, env={})
    if parsed.returncode:
        raise ValueError(parsed.stderr.decode(errors="replace").partition("\n")[0].removeprefix("bash: "))


CHECKS: dict[str, Callable[[str], None]] = {
    ".py": _python,
    ".pyi": _python,
    ".json": _json,
    ".toml": _toml,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".sh": _shell,
    ".bash": _shell,
}
