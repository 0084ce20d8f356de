"""Searching in files."""

from contextlib import closing
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.secrets import Secrets
from infer.kits.search.ripgrep import Ripgrep

USUAL_LINES, MOST_LINES = 100, 2000
MOST_CHARACTERS = 30_000
MOST_CONTEXT = 50
SORTED_LINES = 20_000  # the order is stable up to this many; then the search stops
READ_COLUMNS, SHOWN_COLUMNS = 1000, 300  # lines are masked in between, since half a secret would not be recognised
BINARY = ": binary file matches"


class Query(NamedTuple):
    pattern: str
    output_mode: str
    multiline: bool
    ignore_case: bool
    context: int

    def flags(self, limit: int) -> list[str]:
        of_mode = {
            "files_with_matches": ["--files-with-matches"],
            "count": ["--count", "--null"],
            "content": [
                *("--null", "--line-number", "--no-context-separator", "--max-columns-preview"),
                f"--max-columns={READ_COLUMNS}",
                f"--max-count={limit + 1}",
                f"--context={min(max(self.context, 0), MOST_CONTEXT)}",
            ],
        }
        switches = ["--multiline", "--multiline-dotall"] * self.multiline + ["--ignore-case"] * self.ignore_case
        return [*of_mode[self.output_mode], "--crlf", *switches, "--regexp", self.pattern]


def search(ctx: Context, ripgrep: Ripgrep, query: Query, head_limit: int) -> str:
    if "\0" in query.pattern:
        raise ToolError("pattern must not have NUL characters.")
    limit = min(head_limit, MOST_LINES) if head_limit > 0 else USUAL_LINES
    with closing(ripgrep.run(*query.flags(limit))) as output:
        found = sorted(islice(output, SORTED_LINES), key=itemgetter(0))
    is_open = cache(ripgrep.is_open)
    # A line with no mark in content mode is ripgrep's remark on a binary file, and has more than the name in it.
    usable = ((name, rest) for name, rest in found if (rest or query.output_mode != "content") and is_open(name))
    lines = [_line(ripgrep.shown(name), rest) for name, rest in islice(usable, limit + 1)]
    if not lines:
        is_binary = not ripgrep.is_folder and any(BINARY in name for name, _ in found)
        return "The file is binary, and it matches." if is_binary else "No matches."
    shown = _fitted(ctx, lines[:limit])
    if len(shown) < len(lines) or len(found) == SORTED_LINES:
        remedy = ", or raise head_limit" if len(shown) == limit < MOST_LINES else ""
        shown.append(f"[Cut after {len(shown)} lines. There are more: narrow the search{remedy}.]")
    return "\n".join(shown)


def _line(path: str, rest: bytes) -> tuple[str, str]:
    """As in grep, a line of context has dashes where a match has colons."""
    mark = "-" if rest.lstrip(b"0123456789").startswith(b"-") else ":"
    return path + mark * bool(rest), rest.decode(errors="replace")


def _fitted(ctx: Context, lines: list[tuple[str, str]]) -> list[str]:
    secrets = ctx.use(Secrets)
    secrets.refresh("\n".join(dict(lines)))
    fitted, room = [], MOST_CHARACTERS
    for path, text in lines:
        if len(text) > SHOWN_COLUMNS:
            text = f"{secrets.mask(text)[:SHOWN_COLUMNS]} [line cut]"
        if (room := room - len(path + text)) < 0:
            break
        fitted.append(path + text)
    return fitted
