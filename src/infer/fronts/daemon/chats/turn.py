"""One message, from its job to its answer. Nothing of it stays in memory, and every step can be done again."""

import time
from contextlib import closing, suppress
from functools import cached_property

from infer.app.agent import Agent
from infer.app.conversation.durable import run_once, turn_of
from infer.app.profiles import CHANNEL
from infer.app.typed.prefixes import joined, split_prefixes
from infer.core.cancel import Cancel
from infer.core.channels import Attachment, Incoming
from infer.core.errors import Cancelled, InferError, LimitReached, UsageError
from infer.core.messages import Message, text_of, user
from infer.fronts.daemon.chats import files, threads
from infer.fronts.daemon.chats.bookmarks import Anchor, Bookmarks
from infer.fronts.daemon.chats.commands import command_in
from infer.fronts.daemon.chats.front import ChatFront
from infer.fronts.daemon.chats.origin import Origin, settings_for
from infer.fronts.daemon.chats.questions import withdraw_question
from infer.fronts.daemon.sending import send_patiently
from infer.fronts.daemon.work import Daemon, Job
from infer.host.conversations.file import Seized
from infer.host.settings.layers import Settings
from infer.kits.ask import ask_user


def job_for(origin: Origin, incoming: Incoming) -> Job:
    payload = {"channel": origin.channel, "incoming": incoming._asdict()}
    return Job("chat", f"{origin.channel}:{origin.chat}:{incoming.id}", origin.lane, payload)


def handle(daemon: Daemon, job: Job, cancel: Cancel) -> None:
    with closing(_turn_for(daemon, job, cancel)) as turn:
        if not turn.owes_answer:
            return
        try:
            with turn.front.typing():
                answer = turn.answer()
        except Seized:
            raise  # whoever has the conversation now will answer
        except Cancelled:
            if not daemon.is_leaving:
                turn.deliver("Stopped.")
            raise
        except LimitReached as limit:
            answer = f"{limit.answer}\n\n{turn.front.one_line(str(limit))}".lstrip()
        except Exception as error:
            cause = str(error) if isinstance(error, InferError) else "Something went wrong. The daemon's log has more."
            if not daemon.is_leaving:
                turn.deliver(turn.front.one_line(cause))
            if not isinstance(error, UsageError):
                raise
            return
        turn.deliver(answer)


def give_up(daemon: Daemon, job: Job) -> None:
    turn = _turn_for(daemon, job, Cancel())
    withdraw_question(daemon, turn.origin)
    if turn.owes_answer:
        turn.deliver("I gave up on this: the daemon died each time it tried. Part of it may be done. Try asking again.")


def _turn_for(daemon: Daemon, job: Job, cancel: Cancel) -> "Turn":
    incoming = Incoming(**job.payload["incoming"])
    origin = Origin(job.payload["channel"], incoming.chat, incoming.sender)
    if origin.channel not in daemon.channels:
        raise InferError(f"This daemon lacks the channel {origin.channel}. Give all daemons the same channels.yaml.")
    return Turn(daemon, origin, incoming, job.id, cancel)


class Turn:
    def __init__(self, daemon: Daemon, origin: Origin, incoming: Incoming, job: str, cancel: Cancel) -> None:
        self._daemon, self._incoming, self._cancel = daemon, incoming, cancel
        self.origin, self.job = origin, job
        self.channel = daemon.channels[origin.channel]
        self.bookmarks = Bookmarks(daemon.notes, origin)
        self.front = ChatFront(daemon, origin, job, cancel)
        self._agent: Agent | None = None
        self._anchor: Anchor | None = None  # set once the log has something that a reply can go back to

    @property
    def agent(self) -> Agent:
        return self._agent or self._open(self.bookmarks.current.conversation)

    @property
    def owes_answer(self) -> bool:
        return self.bookmarks.current.delivered != self.job and self.channel.admits(self.origin.sender)

    @cached_property
    def settings(self) -> Settings:
        settings = settings_for(self._daemon, *self.origin)
        if settings["agent.mode"] != "plan":
            settings.override("agent.mode", "standard" if settings["channels.require_approval"] else "auto")
        if self.bookmarks.current.model in settings["models"]:
            settings.override("agent.model", self.bookmarks.current.model)
        return settings

    def answer(self) -> str:
        if begun := turn_of(self.agent.ctx.log, self.job):
            return self._run(begun[0])
        text, keys = split_prefixes(self.agent, self._incoming.text.strip())
        if found := command_in(text):
            self.settings.override("mcp.use", [*self.settings["mcp.use"], *keys.get("mcp", ())])
            with self._cancel.on(self.agent.ctx.cancel.set):
                return self._ended(found[0].run(self, found[1]))
        if not text and not self._incoming.attachments:
            raise UsageError("Write your message after the prefix, as in: /think why is the sky blue?")
        return self._run(joined(self._prompt(text, quotes=not self._find_thread()), keys))

    def deliver(self, answer: str) -> None:
        text = answer.strip() or "(No answer.)"
        sent = send_patiently(self.channel, self.origin.chat, text, self._cancel, self._incoming.message)
        self.bookmarks.save(self.bookmarks.current._replace(delivered=self.job, active=time.time()))
        if self._anchor:
            self.bookmarks.anchor([self._incoming.message, *sent], self._anchor)

    def go_to(self, conversation: str) -> None:
        self._open(conversation)
        self.bookmarks.save(self.bookmarks.current._replace(conversation=conversation, active=time.time()))

    def close(self) -> None:
        if self._agent:
            self._agent.close()
        self._agent = self.front.ctx = None

    def _open(self, conversation: str) -> Agent:
        self.close()
        tools = [ask_user, files.image_sender(self.channel, self.origin.chat)]
        self._agent = Agent(self.settings, CHANNEL, self.front, resume=conversation, tools=tools)
        self.front.ctx = self._agent.ctx
        return self._agent

    def _find_thread(self) -> bool:
        """Go to where the message belongs. True if that is the message that it replies to."""
        bookmark, replied_to = self.bookmarks.current, self._incoming.replied_to
        if replied_to and (anchor := self.bookmarks.anchor_of(replied_to)):
            if anchor.conversation != bookmark.conversation:
                self.go_to(anchor.conversation)
            return threads.branch(self.agent, anchor.job)
        minutes = self.settings["compact.rollover_on_idle_minutes"]
        if minutes and bookmark.active and time.time() - bookmark.active > minutes * 60 and self.agent.ctx.log.context:
            with suppress(InferError):  # with no summary, the old conversation serves
                self._roll_over()
        return False

    def _roll_over(self) -> None:
        with self._cancel.on(self.agent.ctx.cancel.set), self.agent.holding_log():
            summary = threads.handover(self.agent.ctx)
        agent = self._open(conversation := self.bookmarks.begun_by(self.job))
        with agent.holding_log():
            if not agent.ctx.log.entries:
                agent.ctx.record(summary)
        self.go_to(conversation)

    def _prompt(self, text: str, *, quotes: bool) -> Message:
        """`@path`, `#38` and `!` are plain text here: each would reach beyond the sandbox."""
        ctx, incoming = self.agent.ctx, self._incoming
        attachments = [Attachment(*attachment) for attachment in incoming.attachments]
        with self._cancel.on(ctx.cancel.set):
            parts = [
                files.received(ctx, self.channel, attachment, f"{incoming.message[-12:]}-{number}")
                for number, attachment in enumerate(attachments, 1)
            ]
        if quotes and incoming.quoted:
            parts.insert(0, user(ctx.prompts("channel-quote", text=incoming.quoted), outside="a quoted message"))
        if text or not any(attachment.kind == "voice" for attachment in attachments):
            parts.append(user(text or ctx.prompts("channel-no-caption")))
        return files.combined(parts)

    def _run(self, prompt: Message) -> str:
        answer = text_of(run_once(self.agent, prompt, self.job, self._cancel))
        if "images" in prompt:
            files.drop_old_photos(self.agent)
        return self._ended(answer)

    def _ended(self, answer: str) -> str:
        if self.agent.ctx.log.context:
            threads.mark_end(self.agent, self.job)
            self._anchor = Anchor(self.agent.ctx.conversation, self.job)
        return answer
