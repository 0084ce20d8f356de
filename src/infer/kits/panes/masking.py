"""A screen shows keys that no file or variable of ours holds, so these are known by their looks."""

import re

from infer.core.context import Context
from infer.host.secrets import Secrets
from infer.host.secrets.recognise import TOKEN_STARTS, is_key, is_placeholder, looks_random, url_secrets

MARKER = "[secret]"
KEY_LINES = r"(?:[A-Za-z0-9+/=]+\n)+"
SHAPES = re.compile(
    rf"""(?xm)
      (?<=PRIVATE\ KEY-----) (?s:.*?) (?=\n?-----END)
    | (?<=PRIVATE\ KEY-----\n) [A-Za-z0-9+/=]{{16,}} (?:\n[A-Za-z0-9+/=]+$)*  # its end is not shown
    | \A {KEY_LINES} (?=-----END[A-Z\ ]*PRIVATE)  # its start has scrolled away
    | \b(?:{"|".join(TOKEN_STARTS)}|hf_|npm_|pypi-|ghu_|ASIA)[\w-]{{16,}}
    | \beyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]+
    | (?:(?<=[Bb]earer\ )|(?<=:\ Basic\ ))[\w.~+/=-]{{12,}}
    """
)
ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]+)(["']?(?: ?= ?|: ))(?=("[^"\n]*"|'[^'\n]*'|[^\s"']+))""")
PROSE = re.compile(r"[A-Za-z]+[.,:]?")


def masked(ctx: Context, text: str) -> str:
    text = SHAPES.sub(MARKER, ctx.use(Secrets).mask(text))
    text = re.sub(r"://\S+", _without_login, text)
    return _without_values(text)


def _without_login(url: re.Match[str]) -> str:
    text = url[0]
    for secret in url_secrets(text):
        if "[secret" not in secret:
            text = re.sub(rf"(?<=[:/=]){re.escape(secret)}(?=[@&]|$)", MARKER, text)
    return text


def _without_values(text: str) -> str:
    pieces, done = [], 0
    for match in ASSIGNMENT.finditer(text):
        if match.start() >= done and _is_secret(*match.groups()):
            pieces += [text[done : match.end()], MARKER]
            done = match.end(3)
    return "".join([*pieces, text[done:]])


def _is_secret(name: str, separator: str, written: str) -> bool:
    """`invalid token: expected a name` and `sorted(key=len)` must stay readable."""
    value = written.strip("\"'")
    if not is_key(name, "") or is_placeholder(value) or value.startswith(("[secret", "$")):
        return False
    if name.isupper() and "=" in separator:
        return True
    if name.lower() in ("key", "keys", "pass"):
        return looks_random(value)
    return "password" in name.lower() or ("(" not in value and not PROSE.fullmatch(written))
