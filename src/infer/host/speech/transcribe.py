"""Audio to words. Whisper gets a process, so a cancel is immediate and its memory is given back."""

import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.host.files import write_private
from infer.host.files.attachments import is_audio
from infer.host.processes import last_line, module_command, run
from infer.host.speech.model import prepare
from infer.host.terminal import harmless

ENGINE_VARIABLES = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OMP_NUM_THREADS")


def transcribe_file(ctx: Context, path: Path) -> str:
    with path.open("rb") as audio:
        return _transcribe(ctx, prepare(ctx), audio, str(path))


def transcribe(ctx: Context, data: bytes, name: str) -> str:
    """For audio that has no file of its own: a dictation or a voice message."""
    model = prepare(ctx)
    if not is_audio(data):
        raise InferError(f"{name} is in no audio format that infer knows. Convert it to WAV, MP3 or Ogg.")
    _retain(ctx.settings, data, Path(name).suffix)
    with tempfile.TemporaryFile() as audio:  # unlike a pipe, it can seek, which MP4 needs
        audio.write(data)
        audio.seek(0)
        return _transcribe(ctx, model, audio, name)


def _transcribe(ctx: Context, model: Path, audio: IO[bytes], name: str) -> str:
    settings = ctx.settings
    command = module_command(f"{__package__}.engine", model, settings["speech_to_text.language"].removeprefix("auto"))
    env = {key: settings.env[key] for key in ENGINE_VARIABLES if key in settings.env} | {"HOME": str(settings.home)}
    seconds = settings["speech_to_text.timeout"] or None
    try:
        done = run(command, ctx.cancel, seconds, env=env, stdin=audio, start_new_session=True)
    except subprocess.TimeoutExpired:
        raise InferError(f"{name} took over {seconds:g} s to transcribe. Raise speech_to_text.timeout.") from None
    if done.returncode:
        reason = last_line(done.stderr) or "Whisper was ended; is memory short?"
        raise InferError(f"Cannot transcribe {name}: {reason}")
    if not done.stdout:
        raise InferError(f"There is no speech in {name}. Check the microphone and its volume.")
    return harmless(done.stdout.decode())


def _retain(settings: Settings, data: bytes, suffix: str) -> None:
    if (count := settings["speech_to_text.retain_recordings"]) > 0:
        folder = settings.home / ".infer" / "voice"
        write_private(folder / f"recording-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{suffix}", data)
        for old in sorted(folder.glob("recording-*"))[:-count]:
            old.unlink(missing_ok=True)
