"""The secrets that one conversation knows of."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterator

from infer.core.context import Context
from infer.host.secrets.env_files import EnvFiles
from infer.host.secrets.recognise import is_key, is_ordinary_text, is_placeholder, looks_random, url_secrets


class Secrets:
    """Each marker stands for exactly one spelling of one value, so that `unmask` undoes `mask` byte for byte."""

    def __init__(self, ctx: Context) -> None:
        self._files = EnvFiles(ctx.workspace)
        self._lock = threading.Lock()
        self._markers: dict[str, str] = {}  # by secret; one that has left its file stays
        self._replacements: dict[str, str] = {}
        self._count: Counter[str] = Counter()
        self.refresh()
        for name, value in ctx.settings.env.items():
            self._learn(name, value)
        for value in sorted(ctx.settings.secrets()):
            self._learn("SETTINGS_KEY", value)
        for service, account in ctx.user.details.items():
            for field in ("password", "token") if isinstance(account, dict) else ():
                self._learn(f"{service}_{field}".upper(), str(account.get(field) or ""))

    def refresh(self, mention: str | None = None) -> None:
        """Read the .env files that have changed. `mention` is a call or a result, which may name more of them."""
        with self._lock:
            if mention is not None:
                self._files.look_further(mention)
            for name, value in self._files.changed():
                self._learn(name, value)
                for word in re.split(r"[\s,;:.?&]", value):
                    for piece in word.split("/") if "://" in value else [word]:
                        if looks_random(piece) and not is_key(name, value):
                            self._add(name, piece)

    def mask(self, text: str) -> str:
        with self._lock:
            return _replace(text, self._replacements)

    def mask_around_cut(self, head: str, tail: str) -> tuple[str, str]:
        """The two ends of a text, without the parts of secrets that its missing middle would complete."""
        head, tail = self.mask(head), self.mask(tail)
        with self._lock:
            halves = [(secret[:at], secret[at:]) for secret in self._markers for at in range(1, len(secret))]
        ending = max((len(start) for start, _ in halves if len(start) > 3 and head.endswith(start)), default=0)
        opening = max((len(end) for _, end in halves if len(end) > 3 and tail.startswith(end)), default=0)
        return head[: len(head) - ending], tail[opening:]

    def unmask(self, text: str) -> str:
        """For text on its way from the model to a file. A marker that stands for nothing is left as it is."""
        with self._lock:
            return _replace(text, {marker: secret for secret, marker in self._markers.items()})

    def _learn(self, name: str, value: str) -> None:
        for secret in [value] if is_key(name, value) else url_secrets(value):
            for spelling in _spellings(secret):
                self._add(name, spelling)

    def _add(self, name: str, secret: str) -> None:
        if is_placeholder(secret):
            return
        if secret not in self._markers:
            self._count[name] += 1
            suffix = f"#{self._count[name]}" if self._count[name] > 1 else ""
            self._markers[secret] = f"[secret:{name}{suffix}]"
        places = [("", "")]
        if is_ordinary_text(secret):
            places = [(f"{name}=", ""), (f'{name}="', ""), (f"{name}='", ""), (":", "@")]
        for before, after in places:
            self._replacements[before + secret + after] = before + self._markers[secret] + after


def _spellings(secret: str) -> Iterator[str]:
    """A long key is masked line by line, so that neither its line ends nor a part of it shown alone matter."""
    lines = secret.replace("\\n", "\n").splitlines()
    if len(lines) > 1:
        yield from (line.strip() for line in lines if len(line.strip()) >= 8 and not line.startswith("-----"))
        if "-----" in secret:
            return
    yield secret
    decoded = re.sub(r"""\\(["'\\$])""", r"\1", secret) if "\\" in secret else secret
    yield decoded
    yield json.dumps(decoded)[1:-1]
    if "%" in secret:
        from urllib.parse import unquote

        yield unquote(secret)


def _replace(text: str, replacements: dict[str, str]) -> str:
    present = sorted((old for old in replacements if old in text), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, present)), lambda match: replacements[match[0]], text) if present else text
