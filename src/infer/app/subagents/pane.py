"""A subagent that is a chat of its own in a tmux pane, where the user can follow it, talk to it and answer it."""

import os
import select
import shutil
import threading
import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NoReturn

from infer.app.subagents.child import Child
from infer.app.subagents.inheritance import settings_for, system_for
from infer.app.subagents.link import DOWN, UP, Answered, Asking, Handover, Link, Standing
from infer.core.errors import InferError, LimitReached, ToolError
from infer.core.events import CallStarted, Logged
from infer.core.subagent import Task
from infer.core.usage import totals
from infer.host.sandbox.search_path import safe_path
from infer.host.tmux.client import Tmux
from infer.host.tmux.launch import launch_command, private_folder
from infer.rules.permission.remembered import Grants

if TYPE_CHECKING:
    from infer.app.subagents.team import Team

SPLITS = {"vertical": "-v", "horizontal": "-h"}
START_SECONDS, END_SECONDS = 30, 10


def child_for(team: "Team", id_: str, task: Task) -> Child:
    settings = team.ctx.settings
    if settings.env.get("TMUX") and shutil.which("tmux", path=safe_path(settings)):
        return PaneChild(team, id_, task)
    if settings["tools.agent.interactive.fallback"] == "error":
        raise ToolError("Subagents are set to open in tmux panes (tools.agent.mode), and this is not tmux.")
    return Child(team, id_, task)


class PaneChild(Child):
    def __init__(self, team: "Team", id_: str, task: Task) -> None:
        super().__init__(team, id_, task)
        self._tmux = Tmux(team.ctx.settings)
        self._budget = team.parent.budget
        self._link: Link | None = None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._pane = ""
        self._answers: list[Answered] = []
        self._is_asking = self._is_gone = False
        team.ctx.use(lambda ctx: self)  # a finished one stays open, but not longer than its parent

    @property
    def state(self) -> str:
        return "waiting" if self._is_asking else super().state

    def send(self, text: str, *, background: bool = True) -> None:
        super().send(text, background=background)
        self._team.wake()

    def ask_user(self) -> NoReturn:
        raise ToolError(f"Only the user can answer subagent {self.id}, in its pane.")

    reject = ask_user

    def close(self) -> None:
        super().close()
        if self._link:
            self._link.close()  # it ends its commands, and leaves
            self._listener.join(END_SECONDS)
        if pane := self._pane:
            self._pane = ""
            with suppress(InferError):  # most often it has gone already
                self._tmux("kill-pane", "-t", pane)

    def _take_turns(self) -> None:
        if not self._link:
            self._link = self._open()
            self._listener.start()
            self._link.send(self._handover())
        unanswered, failure = 0, ""
        while self.inbox or unanswered:
            while self.inbox:
                self._link.send(self.inbox.popleft())
                unanswered += 1
            with self.stop.on(self._team.wake), self._team.changed:
                self._team.changed.wait_for(lambda: self.inbox or self._answers or self._is_gone or self.stop.is_set)
                answers, self._answers = self._answers, []
            self.stop.check()
            if self._is_gone and not answers:
                self.inbox.clear()
                raise InferError("Its pane was closed.")
            unanswered -= len(answers)
            failure = next((answer.failure for answer in answers if answer.failure), failure)
        if failure:
            raise InferError(failure)

    def _open(self) -> Link:
        settings = self._parent.settings
        with private_folder(settings) as folder, ExitStack() as held:
            for name in (DOWN, UP):  # while these are held, neither side blocks in opening its ends
                os.mkfifo(folder / name, 0o600)
                held.callback(os.close, pipe := os.open(folder / name, os.O_RDWR))
            command = launch_command(folder, settings, ["chat", "--subagent", str(folder)], settings.workspace)
            split = SPLITS[settings["tools.agent.interactive.layout"]]
            beside = ["-t", own] if (own := settings.env.get("TMUX_PANE")) else []
            self._pane = self._tmux("split-window", "-d", split, *beside, "-P", "-F", "#{pane_id}", *command)
            deadline = time.monotonic() + START_SECONDS
            while not select.select([pipe], [], [], 0.1)[0]:
                self.stop.check()
                if time.monotonic() > deadline:
                    raise InferError("Its pane did not start. Set tools.agent.mode to headless.")
            return Link(folder / UP, folder / DOWN)

    def _handover(self) -> Handover:
        parent = self._team.parent
        settings = settings_for(self.task, parent)
        settings.env = {}  # it has its own
        kits = tuple(name for name in parent.ctx.tools.kits if name != "panes")  # it must not type anywhere
        system = system_for(self.task, parent.ctx)
        depth, own = parent.subagents.depth + 1, self.conversation
        return Handover(settings, parent.profile, self.task, system, kits, depth, own.id, own.parent)

    def _listen(self) -> None:
        assert self._link
        for news in self._link.heard():
            match news:
                case Standing(writes=writes):
                    self._link.send(self._standing(writes))
                case Logged(entry):
                    self._budget.add(totals([entry]).cost or 0)
                    self.conversation.log.take([entry])
                    self.show(news)
                case CallStarted():
                    self.show(news)
                case Asking(is_open):
                    self._is_asking = is_open
                    if is_open:
                        self._parent.notify(f"Subagent {self.activity.name} is waiting for you in pane {self._pane}.")
                case Answered():
                    with self._team.changed:
                        self._answers.append(news)
                        self._team.changed.notify_all()
        self._is_gone, self._is_asking = True, False
        self._team.wake()

    def _standing(self, writes: bool) -> Standing:
        grants = self._parent.use(Grants)
        grants.writes |= writes
        try:
            self._budget.check_run(self._parent)
        except LimitReached as limit:
            return Standing(self._parent.mode, grants.writes, str(limit))
        return Standing(self._parent.mode, grants.writes)
