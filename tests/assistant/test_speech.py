import re
import shutil
import subprocess
import sys
import tomllib
from array import array
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from infer.core.errors import InferError
from infer.host import extras
from infer.host.files.attachments import is_audio
from infer.host.speech.microphone import until_silence
from support.command import need, wait_until, write
from support.local import MODELS, NETWORK, Hub

pytestmark = pytest.mark.xdist_group("speech")

SPOKEN = r"(?i)what is the capital \w+ france"

# Plays a clip at the pace of a microphone, and then silence for ever.
RECORDER = """#!{python}
import itertools, sys, time, wave
with wave.open("{clip}") as clip:
    for _ in itertools.count():
        sys.stdout.buffer.write(clip.readframes(1600).ljust(3200, bytes(1)))
        sys.stdout.flush()
        time.sleep(0.1)
"""


def encode(source, target, *options):
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, target], check=True)
    return target


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    need(shutil.which("espeak-ng") and shutil.which("ffmpeg"), "espeak-ng and ffmpeg are not installed")
    raw = tmp_path_factory.mktemp("speech") / "raw.wav"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", raw, "What is the capital of France?"], check=True)
    return encode(raw, raw.with_name("clip.wav"), "-ar", "16000")


@pytest.fixture
def voice_extra():
    if python := extras.unmet_python("voice"):
        pytest.skip(f"the voice extra needs {python}")


@pytest.fixture
def whisper(infer, voice_extra):
    infer.env |= NETWORK | {"INFER_SPEECH_TO_TEXT_ENABLED": "true", "INFER_SPEECH_TO_TEXT_MODELS_DIR": str(MODELS)}
    infer.env |= {"no_proxy": "127.0.0.1", "INFER_SPEECH_TO_TEXT_SILENCE_TIMEOUT": "0.6"}


@pytest.fixture
def microphone(infer, whisper, clip, tmp_path):
    program = write(tmp_path / "bin/arecord", RECORDER.format(python=sys.executable, clip=clip))
    program.chmod(0o755)
    infer.env |= {"PATH": f"{program.parent}:{infer.env['PATH']}", "INFER_SPEECH_TO_TEXT_RECORDER": "arecord"}
    return program


def prompt(model):
    return next(message["content"] for message in model.requests[0].messages[::-1] if message["role"] == "user")


@pytest.mark.parametrize(("command", "form"), [((), "mp3"), (("agent",), "m4a")])
def test_whisper_transcribes_a_file_whatever_its_name(infer, model, whisper, clip, workspace, command, form):
    encode(clip, workspace / f"memo.{form}").rename(workspace / "memo.txt")
    infer(*command, "-f", "memo.txt", "answer this")
    assert re.search(SPOKEN, prompt(model))
    assert prompt(model).index('<transcript path="memo.txt">') < prompt(model).index("answer this")


def test_whisper_transcribes_a_voice_message(infer, model, whisper, clip, phone, tmp_path):
    phone.connect(env={"INFER_SPEECH_TO_TEXT_RETAIN_RECORDINGS": "1"})
    write(infer.home / ".infer/voice/recording-2000.ogg", "older")
    model.play("Paris.")
    voice = encode(clip, tmp_path / "voice.ogg", "-c:a", "libopus").read_bytes()
    phone.send_file("voice", voice)
    phone.wait_for("Paris.", seconds=90)
    assert re.search(SPOKEN, prompt(model))
    assert [path.read_bytes() for path in (infer.home / ".infer/voice").iterdir()] == [voice]


def test_audio_while_it_is_off_names_the_setting(infer, model, clip, phone):
    assert "speech_to_text.enabled" in infer("-f", clip, status=1).stderr
    phone.connect()
    phone.send_file("voice", clip.read_bytes())
    phone.wait_for("speech_to_text.enabled")
    assert not model.requests


@pytest.mark.parametrize(("minor", "remedy"), [(14, r"pip install '\.\[voice\]'"), (15, r"Python 3\.14 or older")])
def test_a_missing_extra_suggests_pip_only_where_pip_installs_it(monkeypatch, minor, remedy):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    marker = Requirement(project["optional-dependencies"]["voice"][0]).marker
    assert marker.evaluate({"python_version": f"3.{minor}"}) == ("pip" in remedy)
    monkeypatch.setitem(extras.EXTRAS, "voice", "an_absent_module")
    monkeypatch.setattr(extras, "sys", SimpleNamespace(version_info=(3, minor, 1)))
    with pytest.raises(InferError, match=remedy):
        extras.require("voice", "Speech to text")


def test_a_batch_refuses_audio_rather_than_drop_it(infer, clip):
    assert "does not transcribe" in infer("batch", "-", "say {}", "-f", clip, stdin="one\n", status=2).stderr


def test_dictation_waits_in_the_repls_input(infer, model, microphone):
    model.play("Paris.")
    terminal = infer.on_terminal("repl")
    terminal.expect(">")
    terminal.send("/voice\r")
    terminal.expect(SPOKEN, timeout=90)
    assert not model.requests
    terminal.send(" Briefly.\r")
    terminal.expect("Paris")
    assert "france" in prompt(model).lower()
    assert "Briefly." in prompt(model)
    terminal.close(force=True)


async def test_dictation_waits_in_the_chats_input_and_escape_drops_it(chat, model, microphone):
    async with chat() as screen:
        await screen.enter("/voice")
        await screen.until("Listening")
        await screen.press("escape")
        await screen.until("Interrupted")
        assert not screen.main.composer.text
        await screen.enter("/voice 10")
        await screen.until(lambda: re.search(SPOKEN, screen.main.composer.text))
        assert not model.requests


def test_dictation_explains_what_stops_it(infer, microphone):
    assert "on a terminal" in infer("repl", stdin="/voice\n", status=1).stderr
    microphone.write_text("#!/bin/sh\necho 'no such card' >&2; exit 1")
    terminal = infer.on_terminal("repl")
    for line, answer in (("/voice soon", "Usage: /voice"), ("/voice", "could not record: no such card")):
        terminal.expect(">")
        terminal.send(f"{line}\r")
        terminal.expect(answer, timeout=90)
    terminal.close(force=True)


def test_damage_silence_and_slowness_each_get_one_line(infer, model, whisper, clip, workspace):
    write(workspace / "broken.ogg", b"OggS" + bytes(40))
    encode(clip, workspace / "silent.wav", "-af", "volume=0")
    assert "damaged" in infer("-f", "broken.ogg", status=1).stderr
    assert "no speech" in infer("-f", "silent.wav", status=1).stderr
    hurried = {"INFER_SPEECH_TO_TEXT_TIMEOUT": "0.001"}
    assert "speech_to_text.timeout" in infer("-f", clip, env=hurried, status=1).stderr
    assert not model.requests


def test_the_download_shows_progress_resumes_and_happens_once(infer, voice_extra, clip):
    hub = Hub()
    hub.files, hub.stall_at = {"model.bin": bytes(25 << 20)}, 21 << 20
    infer.env |= {"HF_ENDPOINT": hub.url, "INFER_SPEECH_TO_TEXT_ENABLED": "true"}
    refused = infer("-f", clip, env={"INFER_SPEECH_TO_TEXT_AUTO_DOWNLOAD": "false"}, status=1)
    assert ("auto_download" in refused.stderr, hub.requests) == (True, [])
    with infer.start("-f", clip) as first:
        wait_until(lambda: any(path.stat().st_size for path in infer.home.rglob("model.bin")))
        first.send_signal(2)
        assert first.wait() == 130
    hub.stall_at = None
    assert "Downloading whisper-tiny: 100%" in infer("-f", clip, status=1).stderr
    assert "no tokenizer.json" in infer("-f", clip, status=1).stderr
    assert [start > 0 for _, start in hub.downloads()] == [False, True]
    hub.close()


@pytest.mark.parametrize(
    ("levels", "seconds", "kept"),
    [
        ([0] * 9 + [5000, 0, 5000] + [0] * 9, 0.3, 15),
        ([500] * 9 + [9000] + [500] * 9, 0.3, 13),
        ([5000] + [0] * 9, 0, 10),
    ],
)
def test_only_silence_after_speech_ends_a_recording(levels, seconds, kept):
    assert len(list(until_silence((array("h", [level] * 1600).tobytes() for level in levels), seconds))) == kept


def test_audio_is_known_by_content_and_text_is_never_taken_for_it(clip, tmp_path):
    for form in ("flac", "aiff", "aac", "webm", "caf"):
        assert is_audio(encode(clip, tmp_path / f"a.{form}").read_bytes()[:12]), form
    for text in (b"", b"ID3 tags are", b"OggS is a mark", "hello".encode("utf-16"), b"\xff\xd8\xff\xe0"):
        assert not is_audio(text)
