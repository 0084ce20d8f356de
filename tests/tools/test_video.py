import base64
import shutil
import subprocess

import pytest

from support.command import need, write
from support.model import Http, call, sse

COLOURS = ["red", "lime", "blue"]


def ffmpeg(*arguments, stdin=b""):
    need(shutil.which("ffmpeg"), "ffmpeg is not installed")
    return subprocess.run(["ffmpeg", "-v", "error", *arguments], input=stdin, capture_output=True, check=True).stdout


def film(rate, *output):
    """A second each of red, green and blue."""
    parts = "".join(f"color={colour}:s=640x360:d=1:r={rate}[{colour}];" for colour in COLOURS)
    return ffmpeg("-filter_complex", f"{parts}[red][lime][blue]concat=3", *output)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "-a: clip %d.mp4"
    film(10, f"file:{path}")
    return path


def pictures(message, kind="image_url"):
    return [part[kind]["url"] for part in message["content"] if part["type"] == kind]


def seen(message):
    """Each image's colour and width."""
    for url in pictures(message):
        ppm = ffmpeg("-f", "mjpeg", "-i", "-", "-c:v", "ppm", "-f", "image2pipe", "-", stdin=decoded(url))
        yield COLOURS[ppm[-3:].index(max(ppm[-3:]))], int(ppm.split()[1])


def decoded(url):
    return base64.b64decode(url.partition(",")[2])


def name_models(infer, model, **entries):
    infer.without_model()
    infer.configure({"models": {name: {"base_url": model.url} | entry for name, entry in entries.items()}})


def test_frames_show_the_moments_that_their_times_name(infer, model, clip):
    infer("--video", clip, "what happens")
    prompt = model.requests[0].messages[-1]
    assert list(seen(prompt)) == [(colour, 448) for colour in COLOURS for _ in range(2)]
    assert "#1 0.25 s, #2 0.75 s, #3 1.25 s" in prompt["content"][0]["text"]
    assert prompt["content"][0]["text"].endswith("what happens")
    assert "video_get_frames" in model.requests[0].tool_names


def test_a_streamed_recording_with_rare_changes_shows_what_was_on_the_screen(infer, model, workspace):
    write(workspace / "screen.webm", film(1, "-f", "webm", "-"))
    name_models(infer, model, few={"max_frames": 3})
    model.play(call("video_get_frames", start_time=0.7, end_time=0.9, max_frames=1))
    infer("--video", "screen.webm")
    assert list(seen(model.requests[1].messages[-1])) == [("red", 448)]


def test_a_recording_that_is_cut_short_gives_the_frames_that_it_has(infer, model, workspace):
    film(10, "-c:v", "mjpeg", "-movflags", "faststart", path := workspace / "cut.mov")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "3 of 6 frames are left out" in infer("--video", path, "hi").stderr
    assert [colour for colour, _ in seen(model.requests[0].messages[-1])] == ["red", "red", "lime"]


def test_the_model_looks_closer_and_is_told_of_bad_times(infer, model, clip):
    name_models(infer, model, few={"videoAsFrames": {"maxFrames": 2, "frameWidth": 100}})
    closer = call("video_get_frames", start_time=1.5, end_time=2.5, max_frames=60, original_resolution=True)
    model.play(closer, call("video_get_frames", start_time=9, end_time=10))
    infer("--video", clip, "when does it turn blue")
    assert list(seen(model.requests[0].messages[-1])) == [("red", 100), ("blue", 100)]
    assert list(seen(model.requests[1].messages[-1])) == [("lime", 640), ("blue", 640)]
    assert model.results == ["The frames, in order, are at #1 1.75 s, #2 2.25 s.", "The video ends at 3 s."]


@pytest.mark.parametrize("command", ["agent", "repl"])
def test_other_fronts_take_a_video_and_a_small_window_gets_fewer_frames(infer, model, clip, command):
    name_models(infer, model, small={"context_size": 8000})
    infer(command, "--video", clip, "describe it")
    assert len(pictures(model.requests[0].messages[-1])) == 2


def test_a_whole_video_becomes_frames_when_the_model_changes(infer, model, clip):
    name_models(infer, model, watcher={"video": "whole"}, plain={"max_tokens": 99})
    infer("repl", "-m", "watcher", "--video", clip, "describe it", stdin="/model plain\nand the end?\n")
    first, last = model.requests[0].messages[1], model.requests[-1].messages[1]
    assert [decoded(url) for url in pictures(first, "video_url")] == [clip.read_bytes()]
    assert (len(pictures(first)), len(pictures(last)), pictures(last, "video_url")) == (0, 6, [])


def test_gemini_takes_it_whole_even_without_ffmpeg(infer, model, clip, workspace):
    name_models(infer, model, gem={"provider": "gemini", "model": "gemini-2.5-flash", "api_key": "for-the-tests"})
    model.play(Http(sse({"candidates": [{"content": {"parts": [{"text": "Colours."}]}, "finishReason": "STOP"}]})))
    assert infer("--video", clip, "describe it", env={"PATH": str(workspace)}).stdout == "Colours.\n"
    _, video = model.requests[0].body["contents"][0]["parts"]
    assert video["inlineData"] == {"mimeType": "video/mp4", "data": base64.b64encode(clip.read_bytes()).decode()}


def test_frames_without_ffmpeg_are_refused_with_the_remedy(infer, model, clip, workspace):
    assert "apt install ffmpeg" in infer("--video", clip, "hi", env={"PATH": str(workspace)}, status=1).stderr
    assert not model.requests


def test_what_is_no_video_is_refused_and_a_playlist_is_not_followed(infer, model, clip, workspace):
    shutil.copy(clip, workspace / "other.mp4")
    write(workspace / "list.mp4", "ffconcat version 1.0\nfile other.mp4\nduration 3\n")
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", workspace / "sound.m4a")
    for name, cause in {"list.mp4": "not a video", "sound.m4a": "no picture", "gone.mp4": "no video file"}.items():
        assert cause in infer("--video", name, "hi", status=1).stderr
    assert not model.requests
