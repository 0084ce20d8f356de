"""The screen, the mouse and the keyboard."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("computer_use.enabled", bool, False, "Offer the desktop tools. Each conversation still asks once."),
    Setting("computer_use.screenshot.enabled", bool, True, "Offer `get_latest_screenshot`."),
    Setting("computer_use.screenshot.target_width", int, 1024, "Screenshots are scaled down to fit this width."),
    Setting("computer_use.screenshot.target_height", int, 768, "And this height."),
    Setting("computer_use.screenshot.format", ("jpeg", "png"), "jpeg", "How they are encoded."),
    Setting("computer_use.screenshot.quality", int, 85, "JPEG quality, up to 100."),
    Setting("computer_use.screenshot.keep", int, 3, "How many stay in the context once there are over twice as many."),
    Setting("computer_use.screenshot.streaming_enabled", bool, True, "No effect: each is taken when it is asked for."),
    Setting("computer_use.rate_limit.enabled", bool, True, "Make actions wait when they come too fast."),
    Setting("computer_use.rate_limit.max_actions_per_minute", int, 60, "The most actions in one window of time."),
    Setting("computer_use.rate_limit.window_seconds", float, 60, "That window's length."),
    Setting("computer_use.tools.*.enabled", bool, True, "Offer that tool, such as `mouse_click`."),
    Setting("computer_use.tools.*.max_text_length", int, 1000, "The most characters in one `keyboard_type`."),
    Setting("computer_use.tools.*.typing_delay_ms", int, 12, "The pause between its keys."),
]
