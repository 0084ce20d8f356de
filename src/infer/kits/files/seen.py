"""What the model knows of a file. The log holds it, so it follows a resume and a rewind."""

from hashlib import sha256

from infer.core.context import Context
from infer.core.messages import Json


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def seen_note(real: str, data: bytes) -> Json:
    """For a result's `extra`."""
    return {"seen": {real: digest(data)}}


def last_seen(ctx: Context, real: str) -> str | None:
    """The digest of the file as the model last read or wrote it."""
    notes = (entry.get("seen") for entry in reversed(ctx.log.live))
    return next((note[real] for note in notes if isinstance(note, dict) and real in note), None)
