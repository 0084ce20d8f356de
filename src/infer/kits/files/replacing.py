"""The text that a file has after an edit or a write."""

from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.editing.encoding import LINE_END, plain
from infer.host.editing.matching import Span, exact_matches, nearest_lines, tolerant_matches
from infer.host.editing.numbering import has_pasted_numbers, is_numbered, numbered, unnumbered
from infer.host.editing.splicing import splice
from infer.host.secrets import Secrets
from infer.kits.files.markers import restored

MAX_NEAREST = 12
PASTED = "has the line numbers that read adds. They are not part of the file: leave them out."


def overwritten(secrets: Secrets, text: str, content: str) -> str:
    present = plain(text)
    if has_pasted_numbers(content, present):
        raise ToolError(f"content {PASTED}")
    content = restored(secrets, content, present)
    return splice(text, [(0, len(present))], present, plain(content)) if LINE_END.search(text) else content


def edited(secrets: Secrets, text: str, edit: Json, tolerant: bool) -> tuple[str, list[int]]:
    """The new text, and the numbers of the lines at which replacements begin."""
    present = plain(text)
    old, new = (plain(restored(secrets, edit[key], present)) for key in ("old_string", "new_string"))
    if old == new:
        raise ToolError("old_string and new_string are the same. Put the changed text in new_string.")
    if not old and present:
        raise ToolError("old_string is empty. To add text, quote a line beside it, and repeat that in new_string.")
    if is_numbered(old) and old not in present and not tolerant_matches(present, old):
        old, new = unnumbered(old), unnumbered(new)
    elif has_pasted_numbers(new, present):
        raise ToolError(f"new_string {PASTED}")
    spans = exact_matches(present, old) or (tolerant_matches(present, old) if tolerant else [])
    if not spans and old.endswith("\n") and present.endswith(old[:-1]) and old.strip():  # no final newline
        old, new = old[:-1], new.removesuffix("\n")
        spans = [(len(present) - len(old), len(present))]
    if not spans:
        raise ToolError(_miss(secrets.mask(present), secrets.mask(old)))
    lines = _line_numbers(present, spans)
    if len(spans) > 1 and not edit.get("replace_all"):
        raise ToolError(
            f"old_string occurs {len(spans)} times, at {places(lines)}. "
            "Quote more of the lines round the one you mean, or set replace_all."
        )
    return splice(text, spans, old, new), lines


def places(lines: list[int]) -> str:
    lines = sorted(set(lines))
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:8]))}{' and more' * (len(lines) > 8)}"


def _line_numbers(text: str, spans: list[Span]) -> list[int]:
    return [text.count("\n", 0, start) + 1 for start, _ in spans[:100]]


def _miss(text: str, old: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    nearest = [numbered(at + 1, lines[at]) for at in nearest_lines(text, old)[:MAX_NEAREST] if at < len(lines)]
    if not nearest:
        return "old_string is not in the file. Read the file, and copy the text exactly."
    return "\n".join(["old_string is not in the file. Copy it from the nearest text, without the numbers:", *nearest])
