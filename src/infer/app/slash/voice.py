"""Dictation."""

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.host.speech.microphone import record
from infer.host.speech.model import prepare
from infer.host.speech.transcribe import transcribe

MAX_SECONDS = 3600


def voice(chat: Chat, text: str) -> None:
    ctx = chat.ctx
    if not chat.put_in_input:  # nor may somebody far away switch this machine's microphone on
        raise UsageError("/voice needs `infer chat` or `infer repl` on a terminal.")
    if text and not (text.isdecimal() and 0 < int(text) <= MAX_SECONDS):
        raise UsageError(f"Usage: /voice [SECONDS], from 1 to {MAX_SECONDS}.")
    seconds = max(float(text or ctx.settings["speech_to_text.max_recording_seconds"]), 1)
    prepare(ctx)  # so that nobody speaks in vain
    ctx.notify(f"Listening for up to {seconds:g} s.")
    recording = record(ctx, seconds)
    ctx.notify("Transcribing.")
    chat.put_in_input(transcribe(ctx, recording, "dictation.wav"))
