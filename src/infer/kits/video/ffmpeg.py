"""ffmpeg and ffprobe, which may read the one local file and nothing that it points to."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.processes import last_line, run
from infer.host.sandbox.search_path import safe_environment, safe_path

MAX_FILE = 4 << 30
MAX_PIXELS = 8192 * 4320
SECONDS = 60
# Not playlists, which name other files, nor MPEG streams, where a seek lands after the time that was asked for.
CONTAINERS = "mov,matroska,avi,flv,ogg,asf,gif"
END_OF_JPEG = b"\xff\xd9"


class Video(NamedTuple):
    seconds: float
    pixels: int  # of one picture


def is_installed(ctx: Context) -> bool:
    return all(shutil.which(program, path=safe_path(ctx.settings)) for program in ("ffmpeg", "ffprobe"))


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InferError(f"There is no video file {path}.")
    if path.stat().st_size > MAX_FILE:
        raise InferError(f"{path} is too large: the limit for a video is {MAX_FILE >> 30} GiB. Cut it shorter.")


def probe(ctx: Context, path: Path) -> Video:
    """The header of a recording that was streamed or cut off does not say how long it is, so the last packet does."""
    check_file(path)

    def entries(names: str) -> Json:
        shown = ["-select_streams", "V:0", "-of", "json", "-show_entries", names]
        return dict(json.loads(_run(ctx, "ffprobe", path, [*_input(path), *shown])))

    found = entries("stream=duration,width,height:format=duration")
    if not found.get("streams"):
        raise InferError(f"{path} has no picture. Attach a video.")
    stream = found["streams"][0]
    if not (length := stream.get("duration") or found.get("format", {}).get("duration")):
        packets = entries("packet=pts_time").get("packets", ())
        length = max((float(packet.get("pts_time", 0)) for packet in packets), default=0)
    return Video(float(length), stream.get("width", 0) * stream.get("height", 0) or MAX_PIXELS)


def stills(ctx: Context, path: Path, times: list[float], width: int) -> list[bytes]:
    """A JPEG of what is on the screen at each time. An exact seek would give the next change, however much later."""
    inputs = [word for seconds in times for word in ("-noaccurate_seek", "-ss", str(seconds), *_input(path))]
    size = f"scale='min({width},iw)':'min({max(width, 2000)},ih)':force_original_aspect_ratio=decrease"
    first = f"tpad=stop=-1:stop_mode=clone,fps=100:start_time=0,trim=end_frame=1,{size},format=yuvj420p"
    taken = "".join(f"[{number}:V:0]{first}[still{number}];" for number in range(len(times)))
    joined = "".join(f"[still{number}]" for number in range(len(times))) + f"concat={len(times)},settb=1,setpts=N"
    output = ["-filter_complex", taken + joined, "-an", "-r", "1", "-frames:v", str(len(times)), "-q:v", "4"]
    *images, _ = _run(ctx, "ffmpeg", path, [*inputs, *output, "-f", "mjpeg", "-"]).split(END_OF_JPEG)
    if len(images) != len(times):
        raise InferError(f"{path} has no picture at {' or '.join(f'{seconds:g}' for seconds in times)} s.")
    return [image + END_OF_JPEG for image in images]


def _input(path: Path) -> list[str]:
    limits = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-max_pixels", str(MAX_PIXELS)]
    return [*limits, "-i", f"file:{path}"]


def _run(ctx: Context, program: str, path: Path, arguments: list[str]) -> bytes:
    if not is_installed(ctx):
        raise InferError("A video's frames need ffmpeg. Install it with `apt install ffmpeg` or `brew install ffmpeg`.")
    env = {name: value for name, value in safe_environment(ctx.settings).items() if name in ("PATH", "LD_LIBRARY_PATH")}
    try:
        done = run([program, "-v", "error", *arguments], ctx.cancel, SECONDS, env=env)
    except subprocess.TimeoutExpired:
        raise InferError(f"{program} took over {SECONDS} s on {path}. Cut the video shorter.") from None
    if done.returncode:
        cause = last_line(done.stderr).rpartition(": ")[2]
        raise InferError(f"{path} is not a video that can be read ({cause:.200}). Convert it to MP4.")
    return done.stdout
