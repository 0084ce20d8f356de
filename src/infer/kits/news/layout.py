"""The digest as Markdown. Its only links are those of the articles: all else that strangers or models wrote is text."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from infer.host.terminal import harmless
from infer.kits.news.reading import Topic

ADDRESS = r"(?i:(?:https?|ftp)://|\bwww\.)[^\s)\]>]*"
LINK = r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)"


def laid_out(sections: list[tuple[str, list[Topic]]], gaps: list[str], read: int, listed: int) -> str:
    blocks = [block for heading, topics in sections for block in _section(heading, topics)]
    if gaps:
        blocks += ["## Missing", "\n".join(f"- {_code(gap)}" for gap in gaps)]
    topics = [topic for _, own in sections for topic in own]
    shared = sum(len(topic.sites) > 1 for topic in topics)
    blocks.append(f"Topics: {len(topics)}. In several sources: {shared}. Sources read: {read} of {listed}.")
    return "\n\n".join(blocks)


def without_logins(text: str) -> str:
    """A source's password is in the links that are relative to it, and in its errors."""
    return re.sub(r"://[^/\s]*@", "://", text)


def _section(heading: str, topics: list[Topic]) -> Iterator[str]:
    yield f"## {_text(heading)}"
    for topic in topics:
        yield f"### {_text(topic.title) or _text(topic.sites[0])}"
        yield from filter(None, [_text(topic.text)])
        yield "\n".join(
            f"- [{_text(each.title) or _text(each.site)}]({_target(each.url)}) ({each.site})" for each in topic.articles
        )
    if not topics:
        yield "Nothing was found."


def _text(text: str) -> str:
    """A link leaves its words. Bare addresses go too, since most viewers make links of them."""
    words = re.sub(LINK, r"\1", harmless(text))
    line = " ".join(re.sub(rf"[(<]{ADDRESS}[)>]|{ADDRESS}", " ", words).split())
    return re.sub(r"[\\`*_\[\]<>~]|^[#+-]|&(?=#?\w+;)", r"\\\g<0>", line)


def _code(text: str) -> str:
    line = " ".join(harmless(without_logins(text)).replace("`", "'").split())
    return f"`{line:.400}`"


def _target(url: str) -> str:
    return quote(without_logins(url), "%/:?#@!$&'*+,;=[]", errors="replace")
