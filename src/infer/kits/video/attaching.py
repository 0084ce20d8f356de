"""A video as a message. It holds frames even beside the whole file, since the next model may take only those."""

from pathlib import Path

from infer.core.context import Context
from infer.core.messages import Message, user
from infer.host.files.attachments import data_url, read_start
from infer.kits.video import ffmpeg
from infer.kits.video.frames import frames_between, model_entry, times_of

MAX_WHOLE = 14 << 20  # as base64, it stays under the 20 MB of a request to Gemini
SIGNATURES = ((4, b"ftypqt", "quicktime"), (4, b"ftyp", "mp4"), (0, b"\x1a\x45\xdf\xa3", "webm"), (8, b"AVI ", "avi"))


def attach_video(ctx: Context, path: Path) -> Message:
    path = path.absolute()
    ffmpeg.check_file(path)
    url = _whole(ctx, path) if _takes_whole(ctx) else ""
    if url and not ffmpeg.is_installed(ctx):
        video = {"path": str(path), "frames": 0, "url": url}
        return user(ctx.prompts("video-whole", name=path.name), video=video, attached=True)
    frames = frames_between(ctx, path)
    return user(
        ctx.prompts("video", name=path.name, times=times_of(frames)),
        images=[frame.image for frame in frames],
        video={"path": str(path), "frames": len(frames), "url": url},
        loads=["video"],
        attached=True,
    )


def _takes_whole(ctx: Context) -> bool:
    entry = model_entry(ctx)
    vendor = entry.get("provider") or ctx.model.name.partition("/")[0]
    return bool(entry["video"] == "whole" if entry.get("video") else vendor.lower() in ("gemini", "google"))


def _whole(ctx: Context, path: Path) -> str:
    """Its data URL, or "" where only frames can go."""
    data = read_start(path, MAX_WHOLE)
    kind = next((kind for at, signature, kind in SIGNATURES if data.startswith(signature, at)), "")
    if kind and len(data) <= MAX_WHOLE:
        return data_url(f"video/{kind}", data)
    ctx.notify(f"{path.name} goes as frames: only MP4, MOV, WebM and AVI up to {MAX_WHOLE >> 20} MiB go whole.")
    return ""
