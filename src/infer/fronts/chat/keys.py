"""What each key does. The names are those of keybindings.yaml."""

from typing import Any, NamedTuple

from infer.core.context import Settings
from infer.fronts.chat.key_names import is_typed, key_name, spelling


class Action(NamedTuple):
    keys: tuple[str, ...]
    action: str  # Textual's name for it, on the chat's screen
    description: str
    if_empty: bool = False  # whether the key is an ordinary one while the input holds a draft


ACTIONS = {
    "global_cancel": Action(("escape",), "interrupt", "Stop the model"),
    "navigation_go_back_in_time": Action(("escape,escape",), "go_back", "Go back to an earlier message"),
    "global_quit": Action(("ctrl+c",), "stop_or_leave", "Stop the model, clear the input, or leave"),
    "global_leave": Action(("ctrl+d",), "app.quit", "Leave, if the input is empty", if_empty=True),
    "global_suspend": Action(("ctrl+z",), "app.suspend_process", "Suspend; `fg` comes back"),
    "help_toggle_help": Action(("question_mark",), "screen.show_keys", "Show the keys", if_empty=True),
    "selection_toggle_mouse_mode": Action(("ctrl+s",), "toggle_mouse", "Leave the mouse to the terminal, or take it"),
    "global_new_session": Action(("ctrl+l",), "submit('/new')", "Begin a new conversation"),
    "mode_cycle_agent_mode": Action(("shift+tab",), "cycle_mode", "Change the mode: standard, plan, auto"),
    "tools_toggle_tool_expansion": Action(("ctrl+o",), "unfold('call')", "Fold or unfold tool calls"),
    "display_toggle_thinking": Action(("ctrl+k",), "unfold('thinking')", "Fold or unfold the model's reasoning"),
    "display_toggle_raw_format": Action(("ctrl+r",), "unfold('raw')", "Show Markdown as it was written"),
    "display_toggle_todo_box": Action(("ctrl+t",), "toggle_todos", "Show or hide the to-do list"),
    "chat_enter_key_handler": Action(("enter",), "focused.input('send')", "Send the draft"),
    "chat_tab_key_handler": Action(("tab",), "focused.input('complete')", "Accept the completion"),
    "text_editing_insert_newline": Action(
        ("alt+enter", "shift+enter", "ctrl+j"), "focused.input('new_line')", "Begin a new line"
    ),
    "text_editing_history_up": Action(("up", "ctrl+p"), "focused.input('up')", "Go up a line, or to an earlier input"),
    "text_editing_history_down": Action(
        ("down", "ctrl+n"), "focused.input('down')", "Go down a line, or to a later input"
    ),
    "text_editing_move_cursor_right": Action(
        ("right", "ctrl+f"), "focused.input('cursor_right')", "Go right, or take the hint"
    ),
    "text_editing_backspace": Action(
        ("backspace",), "focused.input('delete_left')", "Delete a letter, a paste or an image"
    ),
    "text_editing_delete_word_forward": Action(
        ("alt+d",), "focused.input('delete_word_right')", "Delete the next word"
    ),
    "text_editing_delete_to_end": Action(
        ("alt+k",), "focused.input('delete_to_end_of_line')", "Delete to the end of the line"
    ),
    "text_editing_yank": Action(("ctrl+y",), "focused.input('yank')", "Put back the words last deleted"),
    "text_editing_open_editor": Action(
        ("ctrl+g", "alt+e", "ctrl+x,ctrl+e"), "focused.input('edit')", "Edit the draft in $EDITOR"
    ),
    "clipboard_paste_text": Action(
        ("ctrl+v",), "focused.input('paste_clipboard')", "Paste an image or text from the clipboard"
    ),
    "tools_background_shell": Action(
        ("ctrl+b",), "focused.input('background')", "Send the running command to the background"
    ),
    "navigation_page_up": Action(("pageup",), "scroll(-1)", "Scroll up"),
    "navigation_page_down": Action(("pagedown",), "scroll(1)", "Scroll down"),
}
# How the names begin of inference-gateway's actions whose keys are fixed here. Its keybindings.yaml lists them all.
FIXED = """
    chat_focus_attachments clipboard_copy_text diff_viewer_ explorer_ navigation_scroll_ plan_approval_
    text_editing_delete_to_beginning text_editing_delete_word_backward text_editing_insert_newline_
    text_editing_move_cursor_left text_editing_move_cursor_word_ text_editing_move_to_
"""


def actions_for(settings: Settings) -> dict[str, Action]:
    """With the keys in force. A key that the user has given to an action is taken from its usual one."""
    wanted = _wanted(settings)
    moved = {key: name for name, keys in wanted.items() for key in keys if key not in ACTIONS[name].keys}
    return {
        name: ACTIONS[name]._replace(keys=tuple(key for key in keys if moved.get(key, name) == name))
        for name, keys in wanted.items()
    }


def listing(settings: Settings) -> list[dict[str, Any]]:
    return [
        {"action": name, "keys": [spelling(key) for key in action.keys], "description": action.description}
        for name, action in actions_for(settings).items()
    ]


def problems_of(settings: Settings) -> list[str]:
    problems = []
    for name, binding in _bindings(settings).items():
        if name.startswith(tuple(FIXED.split())):
            continue
        if name not in ACTIONS:
            problems.append(unknown_action(name))
        elif binding["enabled"]:
            problems += filter(None, (_fault(name, key) for key in binding["keys"] or ()))
    wanted, in_force = _wanted(settings), actions_for(settings)
    for name, keys in wanted.items():
        for lost in (key for key in keys if key not in in_force[name].keys):
            winner = next(other for other, action in in_force.items() if lost in action.keys)
            problems.append(f"{spelling(lost)} is the key of both {winner} and {name}. Change or disable one of them.")
    return problems


def unknown_action(name: str) -> str:
    return f"There is no action {name}. `infer keybindings list` names them."


def _bindings(settings: Settings) -> dict[str, Any]:
    return settings["keybindings.bindings"] if settings["keybindings.enabled"] else {}


def _wanted(settings: Settings) -> dict[str, tuple[str, ...]]:
    """An action none of whose keys can be used keeps its usual ones."""
    wanted = {name: action.keys for name, action in ACTIONS.items()}
    for name, binding in _bindings(settings).items():
        if name in wanted:
            usable = dict.fromkeys(key_name(key) for key in binding["keys"] or () if not _fault(name, key))
            wanted[name] = (tuple(usable) or wanted[name]) if binding["enabled"] else ()
    return wanted


def _fault(name: str, spelled: str) -> str:
    key = key_name(spelled)
    if not key:
        return f"{name}: {spelled!r} is not a key. Write one as in ctrl+q, f2, pgup or esc,esc."
    if is_typed(key) and key not in ACTIONS[name].keys:
        return f"{name}: {spelled!r} is needed for typing. Add ctrl+ or alt+ to it."
    return ""
