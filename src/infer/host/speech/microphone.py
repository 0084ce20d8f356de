"""Recording until the speaker falls silent."""

import io
import math
import shutil
import sys
import tempfile
import wave
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.host.processes import last_line, running
from infer.host.sandbox.search_path import safe_path

RATE, SAMPLE_BYTES, SLICES_A_SECOND = 16000, 2, 10
SLICE_BYTES = RATE * SAMPLE_BYTES // SLICES_A_SECOND
QUIETEST_SPEECH = 300  # root mean square, of 32768
SPEECH_OVER_SILENCE = 8  # in a noisy room, silence is what is this much quieter than the speaker
SECONDS_TO_OPEN = 5


def record(ctx: Context, seconds: float) -> bytes:
    """A WAV file of at most `seconds`."""
    command = _recorder(ctx.settings)
    with tempfile.TemporaryFile() as errors:
        options = {"env": ctx.settings.env, "stderr": errors, "start_new_session": True}
        with running(command, ctx.cancel, seconds + SECONDS_TO_OPEN, **options) as process:
            slices = islice(_slices(process.stdout or io.BytesIO()), math.ceil(seconds * SLICES_A_SECOND))
            samples = b"".join(until_silence(slices, ctx.settings["speech_to_text.silence_timeout"]))
        if not samples:
            errors.seek(0)
            reason = last_line(errors.read()) or "no sound came"
            raise InferError(
                f"{Path(command[0]).name} could not record: {reason}\n"
                "Check the microphone, or set speech_to_text.input_device or speech_to_text.recorder."
            )
    return _as_wav(samples)


def until_silence(slices: Iterable[bytes], seconds: float) -> Iterator[bytes]:
    """Silence before the first word does not count."""
    loudest, silent = 0.0, 0
    for samples in slices:
        yield samples
        level = math.hypot(*array("h", samples)) / math.sqrt(len(samples) / SAMPLE_BYTES)
        loudest = max(loudest, level)
        is_pause = level < max(QUIETEST_SPEECH, loudest / SPEECH_OVER_SILENCE) <= loudest
        silent = silent + 1 if is_pause else 0
        if 0 < seconds <= silent / SLICES_A_SECOND:
            return


def _slices(stream: IO[bytes]) -> Iterator[bytes]:
    return (samples for samples in iter(partial(stream.read, SLICE_BYTES), b"") if len(samples) == SLICE_BYTES)


def _recorder(settings: Settings) -> list[str]:
    """A command that writes raw samples to stdout."""
    device, chosen = settings["speech_to_text.input_device"] or "default", settings["speech_to_text.recorder"]
    is_mac = sys.platform == "darwin"
    ffmpeg_input = ["-f", "avfoundation", "-i", f":{device}"] if is_mac else ["-f", "alsa", "-i", device]
    sox_input = ["-d"] if device == "default" else ["-t", "coreaudio" if is_mac else "alsa", device]
    arguments = {
        "ffmpeg": ["-v", "error", *ffmpeg_input, *f"-ac 1 -ar {RATE} -f s16le -".split()],
        "arecord": ["-q", "-D", device, *f"-c 1 -r {RATE} -f S16_LE -t raw".split()],
        "sox": ["-q", *sox_input, *f"-c 1 -r {RATE} -b 16 -e signed -t raw -".split()],
    }
    names = list(arguments) if chosen == "auto" else [chosen]
    for name in names:
        program = settings["speech_to_text.ffmpeg_path"] or name if name == "ffmpeg" else name
        if found := shutil.which(program, path=safe_path(settings)):
            return [found, *arguments[name]]
    raise InferError(f"There is no program to record with. Install {' or '.join(names)}.")


def _as_wav(samples: bytes) -> bytes:
    with wave.open(result := io.BytesIO(), "wb") as file:
        file.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return result.getvalue()
