"""What is new in a pane since it was last read."""

from difflib import SequenceMatcher


def appended(old: list[str], new: list[str]) -> list[str] | None:
    """The lines that follow the old ones, however far those have scrolled. None if the pane was redrawn."""
    *settled, last = old  # the last line may have grown, as a prompt does
    for start in range(len(settled) or 1):
        kept = settled[start:]
        if new[: len(kept)] == kept and (start == 0 or any(kept)):
            rest = new[len(kept) :]
            return (rest[1:] if rest[:1] == [last] else rest) or None
    return None


def redrawn(old: list[str], new: list[str]) -> list[str] | None:
    """The changed lines with their numbers. None where the whole says it better: after `clear`, or a deletion."""
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    lines = [f"{at + 1}: {new[at]}" for *_, start, end in edits for at in range(start, end)]
    has_lost_lines = any(kind == "delete" and start > 0 for kind, start, *_ in edits)
    return lines if 0 < len(lines) <= len(new) / 2 and not has_lost_lines else None
