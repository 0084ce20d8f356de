"""How a model is shown a video."""

from infer.host.settings.schema.setting import Setting

MAX_FRAMES = 20  # the most images that Bedrock takes in one message
FRAME_WIDTH = 448

SETTINGS = [
    Setting("models.*.video", ("", "whole", "frames"), "", "How it gets a video. Default: whole for Gemini alone."),
    Setting(
        "models.*.max_frames",
        int,
        MAX_FRAMES,
        "The most frames of a video that it gets at once.",
        aliases=("models.*.maxFrames", "models.*.videoAsFrames.maxFrames"),
    ),
    Setting(
        "models.*.frame_width",
        int,
        FRAME_WIDTH,
        "Their width in pixels.",
        aliases=("models.*.frameWidth", "models.*.videoAsFrames.frameWidth"),
    ),
]
