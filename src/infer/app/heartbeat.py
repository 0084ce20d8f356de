"""What sets a heartbeat's conversation apart, whether the daemon begins it or `infer agent --heartbeat`."""

from infer.app.system_prompt import KEY
from infer.core.context import Settings
from infer.host.prompts import PromptFiles


def use_heartbeat_prompt(settings: Settings) -> None:
    settings.override(KEY, PromptFiles(settings)("heartbeat"))
