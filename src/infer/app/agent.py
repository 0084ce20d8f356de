"""From settings and a profile to an agent that is ready for a prompt."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from infer.app.conversation import Conversation
from infer.app.kits import kits_for
from infer.app.model_choice import choose_model
from infer.app.profiles import Profile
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
from infer.host.sandbox.shell import Shell
from infer.host.settings.layers import Settings
from infer.host.spending import Ledger
from infer.host.users import current_user
from infer.rules.budget import Budget
from infer.rules.checkpoint import Checkpoint
from infer.rules.compaction import Compaction
from infer.rules.permission.rule import Permission, starting_mode
from infer.rules.repeats import RepeatGuard
from infer.rules.secrets import MaskSecrets
from infer.rules.steps import StepLimit, WholeAnswer
from infer.rules.thinking import ThinkingLevel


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
            model=model or choose_model(settings, front),
            front=front,
        )
        self.settings, self.profile = settings, profile
        ctx.mode = starting_mode(settings, profile.mode)
        self.subagents = ctx.subagents = Delegation(self)
        ctx.rules = [
            StepLimit(profile.max_steps),
            Compaction(),
            *rules,
            WholeAnswer(),
            *_coding_rules(profile),
            RepeatGuard(),
            ThinkingLevel(),
            Budget(Ledger(settings.home)),
            Permission(),
            Checkpoint(),
            MaskSecrets(),
            self.subagents,
        ]
        ctx.tools = Toolbox(kits_for(ctx, profile, tools) if kits is None else kits)
        if "shell" in ctx.tools.kits:
            ctx.use(Shell).warm()

    def run(self, prompt: Message) -> Message:
        """The model's last reply."""
        ctx = self.ctx
        ctx.cancel.clear()
        with self.holding_log():
            ctx.system = ctx.system or system_prompt(ctx, self.profile, (ctx.log.live or [prompt])[0])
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


def _coding_rules(profile: Profile) -> list[Rule]:
    if profile.is_bare:
        return []
    from infer.app.surroundings import KeepSurroundings
    from infer.rules.verify import VerifyEdits

    return [KeepSurroundings(), VerifyEdits()]
