"""The markers that the model saw in the place of secrets, on their way back to a file."""

import re

from infer.core.errors import ToolError
from infer.host.secrets import Secrets

MARKER = re.compile(r"\[secret:[^\]\s]+\]")


def restored(secrets: Secrets, text: str, present: str) -> str:
    """A marker becomes its value only if the file, whose text is `present`, shows that very marker when read."""
    if not MARKER.search(text):
        return text
    masked = secrets.mask(present)

    def value(match: re.Match[str]) -> str:
        marker, secret = match[0], secrets.unmask(match[0])
        if masked.count(marker) > present.count(marker):
            return secret
        if marker in present or (secret == marker and masked == present):
            return marker
        raise ToolError(f"{marker} stands for no value in this file. Refer to a variable, or let the user fill it in.")

    return MARKER.sub(value, text)
