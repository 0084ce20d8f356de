"""From settings and a profile to an agent that is ready for a prompt."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from infer.app.conversation import Conversation
from infer.app.extensions import Extensions
from infer.app.kits import kits_for
from infer.app.model import choose_model
from infer.app.profiles import Profile
from infer.app.rules import rules_for
from infer.app.subagents import Delegation
from infer.app.system_prompt import system_prompt
from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import Front, Notice
from infer.core.kits import Kit, Toolbox
from infer.core.loop import run_turn
from infer.core.messages import Message
from infer.core.model import Model
from infer.core.rules import Rule
from infer.core.tools import Tool
from infer.host.prompts import PromptFiles
from infer.host.settings.layers import Settings
from infer.host.users import current_user
from infer.rules.permission.rule import starting_mode

if TYPE_CHECKING:
    from infer.rules.budget import Budget


class Agent:
    def __init__(
        self,
        settings: Settings,
        profile: Profile,
        front: Front,
        *,
        resume: str = "",
        tools: Sequence[Tool] = (),
        rules: Sequence[Rule] = (),
        model: Model | None = None,
        conversation: Conversation | None = None,
        kits: Iterable[Kit] | None = None,
    ) -> None:
        if settings.untrusted and settings.untrusted.names_url and not model:
            raise InferError(settings.untrusted.error)
        user = current_user(settings)
        self.conversation = conversation or Conversation(settings, user, lambda text: front.show(Notice(text)), resume)
        self.ctx = ctx = Context(
            conversation=self.conversation.id,
            settings=settings,
            user=user,
            prompts=PromptFiles(settings),
            log=self.conversation.log,
            front=front,
        )
        self.settings, self.profile = settings, profile
        self.has_fixed_kits = kits is not None  # which are all that it may have
        self._own_tools = tools
        ctx.tools = Toolbox(kits_for(ctx, profile, tools) if kits is None else kits)
        ctx.model = model or choose_model(settings, front)
        ctx.mode = starting_mode(settings, profile.mode)
        self.extensions = Extensions(ctx, profile)
        self.subagents = ctx.subagents = Delegation(self)
        ctx.rules = [*rules_for(ctx, profile, [*rules, *self.extensions.all("rules")]), self.subagents]
        if kits is None:
            self._add_extension_kits()

    @property
    def budget(self) -> "Budget":
        from infer.rules.budget import Budget

        return next(rule for rule in self.ctx.rules if isinstance(rule, Budget))

    def spend_from(self, budget: "Budget") -> None:
        """Share another agent's limits, and what it has spent."""
        own = self.budget
        self.ctx.rules = [budget if rule is own else rule for rule in self.ctx.rules]

    def stock_toolbox(self) -> None:
        """Anew, from the settings and the extensions as they are now."""
        self.ctx.tools = Toolbox(kits_for(self.ctx, self.profile, self._own_tools))
        self._add_extension_kits()

    def _add_extension_kits(self) -> None:
        """One extension after the other, so that each sees which names are taken."""
        if self.settings["tools.enabled"]:
            for kits in self.extensions.each("kits"):
                self.ctx.tools.kits |= {kit.name: kit for kit in kits}

    def system_prompt(self, first: Message) -> str:
        """`first` is the conversation's first message."""
        parts = [system_prompt(self.ctx, self.profile, first), *self.extensions.each("prompt")]
        return "\n\n".join(filter(None, parts))

    def run(self, prompt: Message) -> Message:
        """The model's last reply."""
        ctx = self.ctx
        ctx.cancel.clear()
        with self.holding_log():
            if earlier := self.conversation.earlier_workspace():
                from infer.app.worktree import refuse_to_leave

                refuse_to_leave(self.settings, ctx.conversation, earlier)
            ctx.system = ctx.system or self.system_prompt((ctx.log.live or [prompt])[0])
            return run_turn(ctx, prompt)

    @contextmanager
    def holding_log(self) -> Iterator[None]:
        """Whatever writes to the log does so within this."""
        with self.conversation.turn(self.ctx.cancel) as self.ctx.log:
            yield

    def close(self) -> None:
        self.ctx.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
