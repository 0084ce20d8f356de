"""A message's words, without what only a mail program or an advertiser needs."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

if TYPE_CHECKING:
    from bs4 import Tag

# Mail programs name the narrow set and write the wide one.
REAL_CHARSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
REAL_CHARSETS |= {"iso-8859-8-i": "iso-8859-8", "windows-874": "cp874"}
HIDDEN = re.compile(r"(?:^|;)(?:display:none|visibility:hidden|opacity:0(?![.\d])|max-height:0(?![.\d]))")
NO_SIZE = re.compile(r"(?:^|;)font-size:0(?![.\d])")
PADDING = re.compile("[\u00ad\u034f\u200b\ufeff\ud800-\udfff\U000e0000-\U000e007f]|(?<!\\w)\u200c")
LINK = re.compile(r"https?://[^\s<>\")\]]+")
MAX_LINK = 200
MAX_HTML = 1 << 20


def decoded(data: bytes, charset: str = "") -> str:
    """A character set that is missing, unknown or plainly wrong gives way to the two commonest."""
    charset = REAL_CHARSETS.get(charset, charset)
    for each in (charset, "utf-8"):
        with suppress(LookupError, ValueError):
            return data.decode(each)
    with suppress(LookupError, ValueError):
        return data.decode("" if charset == "us-ascii" else charset, "replace")
    return data.decode("cp1252", "replace")


def from_html(html: str) -> str:
    """Tables in mail are nearly always layout, so a row becomes a line."""
    from infer.host.web.markdown import markdown, parse

    document = parse(html[:MAX_HTML])
    for element in [*filter(_is_hidden, document.select("[style]")), *document.select("img")]:
        element.extract()
    for element in document.select("table, thead, tbody, tfoot, tr"):
        element.name = "div"
    for cell in document.select("td, th"):
        cell.append(" ")
        cell.name = "span"
    return markdown(str(document), "") + "\n\n[The rest is too long to read.]" * (len(html) > MAX_HTML)


def tidied(text: str) -> str:
    lines = LINK.sub(lambda link: _short(link[0]), PADDING.sub("", text)).splitlines()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, lines))).strip()


def _is_hidden(element: "Tag") -> bool:
    """Layouts set a size of 0 on a column, and a real one on the text inside it."""
    style = "".join(str(element["style"]).lower().split())
    return bool(HIDDEN.search(style) or (NO_SIZE.search(style) and not element.select_one("[style*=font-size]")))


def _short(link: str) -> str:
    """Without Outlook's wrapper and campaign tags. Of a link that is still long, the site alone."""
    try:
        parts = urlsplit(link)
        if parts.netloc.endswith(".safelinks.protection.outlook.com"):
            parts = urlsplit(parse_qs(parts.query).get("url", [link])[0])
    except ValueError:
        return link[:MAX_LINK]
    query = "&".join(pair for pair in parts.query.split("&") if not pair.startswith("utm_"))
    link = parts._replace(query=query).geturl()
    return link if len(link) <= MAX_LINK else f"{parts.scheme}://{parts.netloc[:MAX_LINK]}/…"
