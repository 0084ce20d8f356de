"""An agent in pair mode, beside real shells in real tmux."""

import json
import shutil

from infer.app.agent import Agent
from infer.app.profiles import CHAT
from infer.core.events import Decision
from infer.core.loop import run_call
from infer.core.messages import Call, user
from infer.host.settings.load import load
from support.command import need, wait_until, write

STARTS = {
    ".bashrc": "PS1='mine $? $ '",
    ".zshenv": "unsetopt global_rcs",
    ".zshrc": "PS1='mine %? $ '",
    ".config/fish/config.fish": "set fish_greeting; function fish_prompt; printf 'mine %s $ ' $status; end",
}


class Confirming:
    def __init__(self):
        self.asked, self.decision = [], Decision(True)

    def show(self, event):
        pass

    def approve(self, approval):
        self.asked.append(approval)
        return self.decision


class Beside:
    """The chat is pane %0."""

    def __init__(self, infer, tmux):
        self.infer, self.tmux, self.front, self.agent = infer, tmux, Confirming(), None
        for name, text in STARTS.items():
            write(infer.home / name, text + "\n")
        (infer.home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish builds them
        tmux("new-session", "-d", "-x", 200, "-y", 50, "-c", infer.workspace, "sleep", 600)
        tmux("set", "-g", "default-command", "exec bash")

    def split(self, *command, shows="$"):
        need(shutil.which(command[0]), f"{command[0]} is not installed")
        pane = self.tmux(
            "split-window", "-dhP", "-F", "#{pane_id}", "-c", self.infer.workspace, "env", *command
        ).strip()
        self.until(pane, shows)
        return pane

    def open(self, **settings):
        env = self.infer.env | {"TMUX": f"{self.tmux.socket},0,0", "TMUX_PANE": "%0"}
        self.close()
        self.agent = Agent(load(self.infer.workspace, env, settings), CHAT._replace(prompt="pair"), self.front)
        return self.agent.ctx

    def call(self, name, /, **arguments):
        return run_call(self.agent.ctx, Call("1", name, json.dumps(arguments))).text

    def run(self, command, **arguments):
        return self.call("pane_run", command=command, **arguments)

    def say(self, text):
        return self.agent.run(user(text))

    def screen(self, pane):
        return self.tmux("capture-pane", "-pJ", "-t", pane).rstrip()

    def until(self, pane, text):
        wait_until(lambda: text in self.screen(pane))

    def enter(self, pane, line, shows):
        """As the user would."""
        self.tmux("send-keys", "-t", pane, line, "Enter")
        wait_until(lambda: shows in (screen := self.screen(pane)) and screen.endswith("$"))

    def close(self):
        if self.agent:
            self.agent.close()
