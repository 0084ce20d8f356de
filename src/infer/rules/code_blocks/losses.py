"""Asked for a whole file, a small model may give only the part that it changed."""

import re

from infer.rules.code_blocks.task import asks_to_remove

DEFINITION = re.compile(r"^[ \t]*(?:(?:export|pub|async) )*(?:def|class|function|func|fn) (\w+)", re.MULTILINE)
WORD = re.compile(r"\w+")
GAP = re.compile(
    r"^\W*(?:\.\.\.|…)\W*$|\[The line goes on\.\]$|(?:^|\s)(?:#|//|/\*|<!--|\.\.\.|…|\[|\().*"
    r"\b(?:rest of|unchanged|(?:remains?|stays?) the same|as before|omitted|(?:existing|other|previous) code)\b",
    re.IGNORECASE,
)


def losses(old: str, new: str, task: str) -> str:
    """What `new` leaves out for no reason that the task gives."""
    meant_to_go = set(WORD.findall(task)) - set(WORD.findall(new)) if asks_to_remove(task) else set()
    kept = {*DEFINITION.findall(new), *meant_to_go}
    if lost := [name for name in DEFINITION.findall(old) if name not in kept]:
        return ", ".join(dict.fromkeys(lost))
    before, after = lines_of(old), lines_of(new)
    if before - after and (gap := min(filter(GAP.search, after - before), default="")):
        return f"what `{gap[-80:]}` stands for"
    return "most of its lines" if len(after) * 2 <= len(before) else ""


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}
