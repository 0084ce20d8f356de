"""Pair mode: the tmux panes that the agent reads and types into."""

from typing import Any

from infer.host.settings.schema.setting import Setting


def _from_tmuxai(name: str, kind: type, default: Any, doc: str) -> Setting:
    return Setting(f"pair.{name}", kind, default, doc, aliases=(name,))


SETTINGS = [
    Setting("pair.exec_pane", str, "", "The pane that commands run in, such as `%3`. Default: an idle or a new one."),
    Setting("pair.read_panes", list, [], "The panes that are read, besides the exec pane. Default: the whole window."),
    Setting("tmux.exec_split_args", list, ["-d", "-h"], "The options of `split-window` for a new exec pane."),
    _from_tmuxai("max_capture_lines", int, 200, "How many of a pane's last lines are read."),
    _from_tmuxai("wait_interval", float, 5, "Seconds to wait for a command whose end cannot be known."),
    _from_tmuxai("exec_confirm", bool, True, "Whether a command for the exec pane is confirmed."),
    _from_tmuxai("send_keys_confirm", bool, True, "Whether keys for the exec pane are confirmed."),
    _from_tmuxai("paste_multiline_confirm", bool, True, "Whether a paste into the exec pane is confirmed."),
    _from_tmuxai("whitelist_patterns", list, [], "Regular expressions of commands that run unasked in the exec pane."),
    _from_tmuxai("blacklist_patterns", list, [], "Regular expressions of commands that are confirmed all the same."),
]
