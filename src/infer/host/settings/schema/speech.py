"""Dictation, recordings and voice messages."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("speech_to_text.enabled", bool, False, "Transcribe `/voice`, audio files and voice messages."),
    Setting("speech_to_text.model", str, "tiny", "A size of Whisper, a hub's `owner/repository`, or a folder."),
    Setting("speech_to_text.language", str, "", "A code such as `de`. Default: detected.", harmless=True),
    Setting("speech_to_text.auto_download", bool, True, "Download the model when it is first needed."),
    Setting("speech_to_text.models_dir", str, "", "Where the model is kept. Default: `local.directory`."),
    Setting("speech_to_text.timeout", float, 120, "The most seconds that one transcription may take."),
    Setting("speech_to_text.max_recording_seconds", float, 30, "How long `/voice` records at most."),
    Setting("speech_to_text.silence_timeout", float, 2, "Seconds of silence that end `/voice`; 0 never does."),
    Setting("speech_to_text.recorder", ("auto", "ffmpeg", "arecord", "sox"), "auto", "The program that records."),
    Setting("speech_to_text.ffmpeg_path", str, "ffmpeg", "The ffmpeg that records."),
    Setting("speech_to_text.input_device", str, "default", "The microphone, as the recorder names it."),
    Setting("speech_to_text.retain_recordings", int, 0, "How many dictations and voice messages to keep."),
]
