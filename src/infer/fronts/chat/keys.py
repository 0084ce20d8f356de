"""What each key does. The names are those of keybindings.yaml."""

from typing import NamedTuple

from infer.core.context import Settings


class Action(NamedTuple):
    keys: tuple[str, ...]
    action: str  # Textual's name for it, on the chat's screen
    description: str


ACTIONS = {
    "global_cancel": Action(("escape",), "interrupt", "Stop the model; twice, go back to an earlier message"),
    "global_quit": Action(("ctrl+c",), "stop_or_leave", "Stop the model, clear the input, or leave"),
    "global_new_session": Action(("ctrl+l",), "submit('/new')", "Begin a new conversation"),
    "mode_cycle_agent_mode": Action(("shift+tab",), "cycle_mode", "Change the mode: standard, plan, auto"),
    "tools_toggle_tool_expansion": Action(("ctrl+o",), "unfold('call')", "Fold or unfold tool calls"),
    "display_toggle_thinking": Action(("ctrl+k",), "unfold('thinking')", "Fold or unfold the model's reasoning"),
    "display_toggle_raw_format": Action(("ctrl+r",), "unfold('raw')", "Show Markdown as it was written"),
    "display_toggle_todo_box": Action(("ctrl+t",), "toggle_todos", "Show or hide the to-do list"),
    "navigation_page_up": Action(("pageup",), "scroll(-1)", "Scroll up"),
    "navigation_page_down": Action(("pagedown",), "scroll(1)", "Scroll down"),
}


def actions_for(settings: Settings) -> dict[str, Action]:
    return ACTIONS
