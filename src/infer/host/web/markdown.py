"""A page's text: HTML as Markdown with absolute links, and other text as it is."""

import re
import warnings
from contextlib import suppress
from urllib.parse import quote, urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from infer.core.errors import ToolError
from infer.host.web.addresses import LEFT_UNQUOTED
from infer.host.web.fetch import Page

UNSEEN = "head, script, style, template, svg, iframe, select, [hidden], [aria-hidden=true]"
FURNITURE = "nav, body > header, body > footer, [role=navigation], [role=banner], [role=contentinfo]"


def readable(page: Page) -> str:
    is_html = page.media_type in ("text/html", "application/xhtml+xml") or (
        not page.media_type and re.match(rb"(?i)\s*<(!doctype )?html", page.body) is not None
    )
    text = _decoded(page, is_html)
    if "\0" in text[:1024]:
        raise ToolError(f"{page.url} is binary ({page.media_type or 'no type'}, {len(page.body)} bytes). Download it.")
    return markdown(text, page.url) if is_html else text


def markdown(html: str, url: str) -> str:
    document = parse(html)
    title = words_of(document.select_one("head > title"))
    if base := document.select_one("base[href]"):
        url = _absolute(url, str(base["href"])) or url
    for element in document.select(UNSEEN):
        element.extract()
    for name, elements in (("href", "a[href]"), ("src", "img[src]")):
        for element in document.select(elements):
            element[name] = _absolute(url, str(element[name]))
    main = document.select_one("main, [role=main]")
    content = main if main and words_of(main) else document
    whole = len(words_of(content))
    for element in content.select(FURNITURE):
        if len(words_of(element)) < whole:  # an index may be nothing else
            element.extract()
    text = re.sub(r"\n{3,}", "\n\n", _converted(content)).strip()
    return f"# {title}\n\n{text}".strip() if title and not text.startswith("# ") else text


def parse(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        return BeautifulSoup(html.encode(errors="replace").decode(), "lxml")  # UTF-7 can spell half a character


def words_of(element: Tag | None) -> str:
    return " ".join(element.get_text().split()) if element else ""


def _converted(content: Tag) -> str:
    converter = MarkdownConverter(heading_style="atx", bullets="-", escape_underscores=False, escape_asterisks=False)
    try:
        return converter.convert_soup(content)
    except RecursionError:  # hundreds of tags that are never closed
        return content.get_text("\n")


def _absolute(base: str, link: str) -> str:
    """Empty for what leads to no other page: scripts, inline data and places on this one."""
    with suppress(ValueError):
        whole = quote(urljoin(base, link.strip()), LEFT_UNQUOTED + "#")
        if whole.startswith(("http://", "https://", "mailto:")) and not link.startswith("#"):
            return whole
    return ""


def _decoded(page: Page, is_html: bool) -> str:
    """In the order that browsers keep: a byte order mark, the header, the page's own word, then a guess."""
    body, marked = EncodingDetector.strip_byte_order_mark(page.body)
    for charset in filter(None, (marked, page.charset, EncodingDetector.find_declared_encoding(body, is_html))):
        with suppress(LookupError, ValueError):
            return body.decode("cp1252" if charset == "iso-8859-1" else charset, "replace")
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body.decode("cp1252", "replace")
