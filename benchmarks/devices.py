"""Sound, pictures and a display. The numbers are the usual sizes."""

import shutil
import subprocess

from support.command import need
from support.desktop import Xvfb, opened
from support.local import MODELS

# Nothing is said twice, since Whisper takes a repetition for its own mistake and starts again.
SPOKEN = """
What is the capital of France? I would like to go there next summer with my family. Please find a train that leaves
in the morning, and a small hotel near the river. We need two rooms for five nights. Tell me how much it will cost,
which museums are open on Monday, and whether we should bring an umbrella.
"""


def voice_memo(scene):
    """6 words, for the smallest Whisper."""
    need(any(MODELS.glob("whisper-tiny-*/model.bin")), "Whisper is not downloaded: run tests/assistant/test_speech.py")
    _run(scene, "espeak-ng", "-v", "en-us", "-s", "140", "-w", "memo.wav", " ".join(SPOKEN.split()[: 6 * scene.scale]))
    _run(scene, "ffmpeg", "-i", "memo.wav", "-c:a", "libopus", "memo.ogg")
    scene.set("speech_to_text", enabled="true", auto_download="false", models_dir=MODELS)


def film(scene):
    """6 seconds, with a key frame every two."""
    _run(scene, "ffmpeg", "-f", "lavfi", "-i", f"testsrc=s=640x360:r=10:d={6 * scene.scale}", "-g", "20", "film.mp4")


def desktop(scene):
    """An X display with one window."""
    scene.enter_context(opened(Xvfb, scene.infer)).recorder()
    scene.set("tools.safety", allow_tools="desktop")


def _run(scene, program, *arguments):
    need(shutil.which(program), f"{program} is not installed")
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
    subprocess.run([program, *arguments], cwd=scene.workspace, env=scene.infer.env, check=True, **quiet)
