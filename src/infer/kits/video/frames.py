"""Evenly spaced frames, as many as the model has room for."""

import math
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import InferError, ToolError
from infer.core.messages import Json
from infer.core.tokens import PER_IMAGE
from infer.host.files.attachments import data_url
from infer.host.meter import Meter
from infer.host.parallel import for_each
from infer.host.settings.schema.video import FRAME_WIDTH, MAX_FRAMES
from infer.kits.video import ffmpeg

SHARE_OF_WINDOW = 1 / 3
PER_SECOND = 2  # of a whole video
PER_SECOND_CLOSE_UP = 25
MOST_IN_A_RUN = 10


class Frame(NamedTuple):
    seconds: float
    image: str  # a data URL


def model_entry(ctx: Context) -> Json:
    return dict(ctx.settings["models"].get(ctx.model.name, {}))


def frames_between(
    ctx: Context, path: Path, start: float = 0, end: float = math.inf, most: float = math.inf, width: int | None = None
) -> list[Frame]:
    """Each is from the middle of its equal part of the span."""
    length, pixels = ffmpeg.probe(ctx, path)
    if start >= length:
        raise ToolError(f"The video ends at {length:g} s.")
    entry, span = model_entry(ctx), min(end, length) - start
    room = (ctx.use(Meter).window or math.inf) * SHARE_OF_WINDOW / PER_IMAGE
    distinct = math.ceil(span * (PER_SECOND if end == math.inf else PER_SECOND_CLOSE_UP))
    count = max(int(min(most, room, distinct, entry.get("max_frames") or MAX_FRAMES)), 1)
    times = [round(start + span * (index + 0.5) / count, 2) for index in range(count)]
    stills = _stills(ctx, path, times, pixels, width or entry.get("frame_width") or FRAME_WIDTH)
    frames = [
        Frame(seconds, data_url("image/jpeg", still))
        for seconds, still in zip(times, stills, strict=True)
        if isinstance(still, bytes)
    ]
    failures = [still for still in stills if isinstance(still, InferError)]
    if not frames:
        raise failures[0]
    if failures:
        ctx.notify(f"{len(failures)} of {count} frames are left out. {failures[0]}")
    return frames


def _stills(ctx: Context, path: Path, times: list[float], pixels: int, width: int) -> list[bytes | InferError]:
    """Starting ffmpeg costs more than a frame, so one run takes several. A damaged part spoils only its own frames."""

    def take(some: list[float]) -> list[bytes | InferError]:
        try:
            return [*ffmpeg.stills(ctx, path, some, width)]
        except InferError as error:
            return [error] if len(some) == 1 else [still for seconds in some for still in take([seconds])]

    # Each frame has a decoder, and together they hold no more than one would for the largest picture.
    size = max(min(ffmpeg.MAX_PIXELS // pixels, MOST_IN_A_RUN), 1)
    runs = for_each(ctx, "Taking frames", [times[at : at + size] for at in range(0, len(times), size)], take)
    return [still for run in runs if isinstance(run, list) for still in run]


def times_of(frames: list[Frame]) -> str:
    return ", ".join(f"#{number} {frame.seconds:g} s" for number, frame in enumerate(frames, 1))
