"""Videos in a prompt, and a closer look at them."""

from pathlib import Path
from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Message, text_of
from infer.core.tools import Effect, Result, tool
from infer.kits.video.attaching import attach_video
from infer.kits.video.frames import frames_between, times_of

__all__ = ["attach_video", "video_get_frames", "with_video"]

FULL_WIDTH = 2000  # providers refuse larger images where there are many


def with_video(ctx: Context, prompt: Message, path: Path) -> Message:
    """The prompt, after the video."""
    video = attach_video(ctx, path)
    joined = {key: [*video.get(key, ()), *prompt.get(key, ())] for key in ("images", "loads")}
    return prompt | video | joined | {"content": f"{text_of(video)}\n\n{text_of(prompt)}".strip()}


@tool(Effect.READS)
def video_get_frames(
    ctx: Context,
    start_time: Annotated[float, "seconds"],
    end_time: Annotated[float, "seconds"],
    max_frames: int = 8,
    original_resolution: Annotated[bool, "for small details and text"] = False,
) -> Result:
    """Look closer at a part of the latest video: evenly spaced frames between two times."""
    video = next((entry["video"] for entry in reversed(ctx.log.live) if "video" in entry), None)
    if not video:
        raise ToolError("There is no video in this conversation. The user can attach one with --video.")
    if not 0 <= start_time <= end_time or max_frames < 1:
        raise ToolError("Give 0 <= start_time <= end_time, and a max_frames of 1 or more.")
    width = FULL_WIDTH if original_resolution else None
    frames = frames_between(ctx, Path(video["path"]), start_time, end_time, max_frames, width)
    return Result(f"The frames, in order, are at {times_of(frames)}.", images=[frame.image for frame in frames])
