"""The chat in a subagent's pane. Its parent can send it prompts, and nothing else: no commands, and no answers."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from infer.app.agent import Agent
from infer.app.chat import Chat
from infer.app.conversation import Conversation
from infer.app.subagents.inheritance import kits_within
from infer.app.subagents.link import DOWN, UP, Answered, Asking, Handover, Link, Standing
from infer.core.context import Context, Settings
from infer.core.errors import Cancelled, LimitReached
from infer.core.events import Approval, CallStarted, Decision, Event, Front, Logged, Notice, Question
from infer.core.kits import Toolbox
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, SendRequest
from infer.core.tools import Invocation, Result
from infer.fronts.chat.app import ChatApp
from infer.host.users import current_user
from infer.kits.mcp.servers import Servers
from infer.rules.permission.remembered import Grants


def serve_parent(folder: Path, own: Settings) -> int:
    link = Link(folder / DOWN, folder / UP)
    link.send("ready")
    heard = link.heard()
    if not isinstance(handover := next(heard, None), Handover):
        return 1
    handover.settings.env = own.env
    tether = Tether(link)

    def listen(chat: Chat) -> None:
        threading.Thread(target=_listen, args=(heard, tether, chat.ctx, app), daemon=True).start()

    app = ChatApp(handover.settings, partial(_open_chat, handover, tether), listen)
    return app.run_to_end()


class Tether(Rule):
    """Follows the parent's mode, grants and budget as they change."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.standings: SimpleQueue[Standing] = SimpleQueue()
        self._mode = ""

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if limit := self._follow(ctx).limit:
            raise LimitReached(limit)
        return proceed(request)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        self._follow(ctx)
        return proceed(invocation)

    def _follow(self, ctx: Context) -> Standing:
        grants = ctx.use(Grants)
        self.link.send(Standing(writes=grants.writes))
        with ctx.cancel.on(lambda: self.standings.put(Standing(ctx.mode))):
            standing = self.standings.get()
        ctx.cancel.check()
        grants.writes |= standing.writes
        if standing.mode != self._mode:  # otherwise what the user chose in this pane holds
            ctx.mode = self._mode = standing.mode
        return standing


class Relay:
    """The pane's front, of which the parent hears."""

    def __init__(self, front: Front, link: Link) -> None:
        self._front, self._link = front, link

    def show(self, event: Event) -> None:
        self._front.show(event)
        if isinstance(event, Logged | CallStarted):
            self._link.send(event)

    def approve(self, approval: Approval) -> Decision | None:
        self._link.send(Asking(is_open=True))
        try:
            return self._front.approve(approval)
        finally:
            self._link.send(Asking(is_open=False))

    def ask(self, question: Question) -> str | None:
        return self._front.ask(question)


def _open_chat(handover: Handover, tether: Tether, front: Front) -> Chat:
    settings, task, link = handover.settings, handover.task, tether.link
    try:
        user, relay = current_user(settings), Relay(front, link)
        own = Conversation(
            settings, user, lambda text: relay.show(Notice(text)), handover.conversation, handover.parent
        )
        agent = Agent(settings, handover.profile._replace(is_interactive=False), relay, conversation=own)
    except Exception as error:
        link.send(Answered(str(error)))
        link.close()
        raise
    ctx = agent.ctx
    kits = kits_within(ctx, task, may_delegate=handover.depth < settings["tools.agent.max_depth"])
    ctx.tools = Toolbox([kit for kit in kits if kit.name in handover.kits])
    agent.has_fixed_kits = True
    if servers := ctx.peek(Servers):
        servers.withdraw()
    ctx.system, ctx.rules = handover.system, [tether, *ctx.rules]
    agent.subagents.depth, agent.subagents.agents = handover.depth, task.agents
    ctx.use(lambda ctx: link)  # if the user goes to another conversation here, the parent has no part in it
    return Chat(agent)


def _listen(heard: Iterator[object], tether: Tether, ctx: Context, app: ChatApp) -> None:
    with suppress(RuntimeError):  # the app has ended first
        for news in heard:
            if isinstance(news, Standing):
                tether.standings.put(news)
            elif isinstance(news, dict):
                ctx.inbox.append({key: value for key, value in news.items() if key != "steer"})
                app.call_from_thread(app.main.do, partial(_answer, tether.link))
        app.call_from_thread(app.exit)


def _answer(link: Link, chat: Chat) -> None:
    """A turn that was running may have taken the prompt already."""
    failure = ""
    try:
        if chat.ctx.inbox:
            chat.send(chat.ctx.inbox.popleft())
    except (Exception, Cancelled) as error:
        failure = "The user interrupted it." if isinstance(error, Cancelled) else str(error)
        raise
    finally:
        link.send(Answered(failure))
