"""The process that runs Whisper: audio on stdin, and its words on stdout or a reason on stderr."""

import sys
from pathlib import Path

from av.error import FFmpegError
from faster_whisper import WhisperModel, decode_audio  # type: ignore[import-untyped]


def words(folder: Path, language: str) -> str:
    if not (folder / "tokenizer.json").exists():  # faster-whisper would download one unasked
        sys.exit(f"{folder} has no tokenizer.json. Check speech_to_text.model.")
    try:
        with open(0, "rb") as file:
            audio = decode_audio(file)
    except (FFmpegError, IndexError, ValueError):
        sys.exit("it is damaged, or has no sound. Record it again, or convert it to WAV.")
    model = WhisperModel(str(folder), device="cpu", compute_type="int8")
    if language and language not in model.supported_languages:
        sys.exit(f"the model knows no language {language!r}. Set speech_to_text.language to a code such as en.")
    segments, _ = model.transcribe(audio, language or None, vad_filter=True)  # Whisper makes words up for silence
    return "".join(segment.text for segment in segments).strip()


if __name__ == "__main__":
    sys.stdout.buffer.write(words(Path(sys.argv[1]), sys.argv[2]).encode())
