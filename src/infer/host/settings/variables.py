"""Variables: `INFER_<PATH>` for settings, and a project's `.env` for keys."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from infer.host.files import cached, read_text
from infer.host.settings import keys
from infer.host.settings.keys import SPELLINGS, Key

CREDENTIALS = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_KEY_ID", "_ENGINE_ID")


def settings_variables(env: Mapping[str, str], in_files: Iterable[Key]) -> Iterator[tuple[str, Key]]:
    """Each variable that is set and names a setting, with its key. The weaker of two spellings comes first."""
    given = {name for name in env if name.startswith("INFER_") and env[name]}
    if not given:
        return
    # One pass over all the spellings at once, since this is on the way to every first request.
    plain = dict(zip(keys.variable_name("\nINFER_".join(SPELLINGS)).split("\n"), SPELLINGS, strict=True))
    for name in sorted(given - plain.keys()):
        if key := _with_wildcard(name, in_files):
            yield name, key
    for name in sorted(given & plain.keys(), key=lambda name: (plain[name] == SPELLINGS[plain[name]].key, name)):
        yield name, tuple(SPELLINGS[plain[name]].key.split("."))


def _with_wildcard(variable: str, in_files: Iterable[Key]) -> Key | None:
    """INFER_MODELS_MY_GPT_API_KEY belongs to the `my-gpt` of a file if there is one, and else to `my_gpt`."""
    for pattern in sorted((key for key in SPELLINGS if key.count("*") == 1), key=len, reverse=True):
        start, end = keys.variable_name(pattern).split("*")
        if variable.startswith(start) and variable.endswith(end) and len(variable) > len(start + end):
            parts = pattern.split(".")
            before, after = parts[: parts.index("*")], parts[parts.index("*") + 1 :]
            names = (key[len(before)] for key in in_files if list(key[: len(before)]) == before)
            matching = (name for name in names if keys.variable_name(pattern.replace("*", name)) == variable)
            name = next(matching, variable.removeprefix(start).removesuffix(end).lower())
            found = keys.find((*keys.below(tuple(before), name), *after))
            return found and found[1]
    return None


def read_dotenv(home: Path, path: Path) -> dict[str, str]:
    def parse() -> dict[str, str]:
        from io import StringIO

        from dotenv.parser import parse_stream

        # Not `dotenv_values`, which logs to stderr and lets a stranger's file expand the user's variables.
        return {line.key: line.value for line in parse_stream(StringIO(read_text(path))) if line.key and line.value}

    return cached(home, "dotenv", [path], parse) if os.path.isfile(path) else {}
