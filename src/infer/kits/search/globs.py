"""File name patterns. ripgrep's own would do, but a file that fits one is searched even if git ignores it."""

import re
from fnmatch import translate

from infer.core.errors import ToolError

TOKEN = r"\\.|\*\*/|\*\*|\[[!^]?\]?[^\]]*\]|."
WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def compiled(glob: str) -> re.Pattern[str]:
    """As in .gitignore, a pattern without a slash matches a name at any depth."""
    glob += "**" * glob.endswith("/")
    pieces, depth = [] if "/" in glob else [WILDCARDS["**/"]], 0
    for token in re.findall(TOKEN, glob.removeprefix("./")):
        depth += (token == "{") - (token == "}")
        pieces.append("|" if token == "," and depth else _piece(token))
    try:
        return re.compile("".join(pieces))
    except re.error:
        raise ToolError(f"The braces in {glob} do not pair up. Write \\{{ for a literal one.") from None


def escaped(path: str) -> str:
    return re.sub(r"[\\*?\[\]{} ]", r"\\\g<0>", path)


def _piece(token: str) -> str:
    if token.startswith("[") and len(token) > 1:
        return translate(token.replace("[^", "[!", 1))[:-2]  # without the anchor at its end
    return WILDCARDS.get(token) or re.escape(token[-1])
