"""ffmpeg and ffprobe, which may read the one local file and nothing that it points to."""

import json
import shutil
import subprocess
from pathlib import Path

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host.processes import last_line, run
from infer.host.sandbox.search_path import safe_environment, safe_path

MAX_FILE = 4 << 30
MAX_PIXELS = 8192 * 4320
SECONDS = 60
# Not playlists, which name other files, nor MPEG streams, where a seek lands after the time that was asked for.
CONTAINERS = "mov,matroska,avi,flv,ogg,asf,gif"


def is_installed(ctx: Context) -> bool:
    return all(shutil.which(program, path=safe_path(ctx.settings)) for program in ("ffmpeg", "ffprobe"))


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InferError(f"There is no video file {path}.")
    if path.stat().st_size > MAX_FILE:
        raise InferError(f"{path} is too large: the limit for a video is {MAX_FILE >> 30} GiB. Cut it shorter.")


def length_of(ctx: Context, path: Path) -> float:
    """In seconds. The header of a recording that was streamed or cut off does not say, so the last packet does."""
    check_file(path)
    first_video = ["-select_streams", "V:0", "-of", "json", "-show_entries"]
    found = json.loads(_run(ctx, "ffprobe", path, [], [*first_video, "stream=duration:format=duration"]))
    if not found.get("streams"):
        raise InferError(f"{path} has no picture. Attach a video.")
    if length := found["streams"][0].get("duration") or found.get("format", {}).get("duration"):
        return float(length)
    packets = json.loads(_run(ctx, "ffprobe", path, [], [*first_video, "packet=pts_time"])).get("packets", ())
    return max((float(packet.get("pts_time", 0)) for packet in packets), default=0)


def still(ctx: Context, path: Path, seconds: float, width: int) -> bytes:
    """A JPEG of what is on the screen at that time. An exact seek would give the next change, however much later."""
    seek = ["-noaccurate_seek", "-ss", str(seconds)]
    size = f"scale='min({width},iw)':'min({max(width, 2000)},ih)':force_original_aspect_ratio=decrease"
    filters = f"tpad=stop=-1:stop_mode=clone,fps=100:start_time=0,{size},format=yuvj420p"
    output = ["-map", "0:V:0", "-vf", filters, "-frames:v", "1", "-q:v", "4", "-f", "mjpeg", "-"]
    if image := _run(ctx, "ffmpeg", path, seek, output):
        return image
    raise InferError(f"{path} has no picture at {seconds:g} s.")


def _run(ctx: Context, program: str, path: Path, before: list[str], after: list[str]) -> bytes:
    if not is_installed(ctx):
        raise InferError("A video's frames need ffmpeg. Install it with `apt install ffmpeg` or `brew install ffmpeg`.")
    limits = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-max_pixels", str(MAX_PIXELS)]
    command = [program, "-v", "error", *limits, *before, "-i", f"file:{path}", *after]
    env = {name: value for name, value in safe_environment(ctx.settings).items() if name in ("PATH", "LD_LIBRARY_PATH")}
    try:
        done = run(command, ctx.cancel, SECONDS, env=env)
    except subprocess.TimeoutExpired:
        raise InferError(f"{program} took over {SECONDS} s on {path}. Cut the video shorter.") from None
    if done.returncode:
        cause = last_line(done.stderr).rpartition(": ")[2]
        raise InferError(f"{path} is not a video that can be read ({cause:.200}). Convert it to MP4.")
    return done.stdout
