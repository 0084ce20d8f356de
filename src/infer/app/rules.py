"""The rules of a conversation, outermost first."""

from collections.abc import Iterator, Sequence

from infer.app.profiles import Profile
from infer.core.context import Context
from infer.core.rules import Rule
from infer.host.spending import open_ledger
from infer.host.users.personal import PLACES, place_of
from infer.rules.budget import Budget
from infer.rules.checkpoint import Checkpoint
from infer.rules.compaction import Compaction
from infer.rules.permission.rule import Permission
from infer.rules.repeats import RepeatGuard
from infer.rules.secrets import MaskSecrets
from infer.rules.steps import StepLimit, WholeAnswer
from infer.rules.thinking import ThinkingLevel
from infer.rules.written_calls import WrittenCalls


def rules_for(ctx: Context, profile: Profile, further: Sequence[Rule]) -> list[Rule]:
    return [
        StepLimit(profile.max_steps),
        *_opening_rules(ctx, profile),
        Compaction(),
        *further,
        WholeAnswer(),
        *_coding_rules(profile),
        RepeatGuard(),
        ThinkingLevel(),
        Budget(open_ledger(ctx.settings)),
        Permission(),
        Checkpoint(),
        *_reply_rules(profile),
        WrittenCalls(),
        MaskSecrets(),
    ]


def _opening_rules(ctx: Context, profile: Profile) -> Iterator[Rule]:
    if not profile.is_bare or ctx.tools.kits.keys() & PLACES:
        from infer.app.system_prompt.surroundings import KeepSurroundings

        yield KeepSurroundings(profile)
    if "userinfo" in ctx.tools.kits and place_of("userinfo", ctx.settings, ctx.user).is_file():
        from infer.kits.userinfo.telling import TellUserinfo

        yield TellUserinfo()


def _coding_rules(profile: Profile) -> list[Rule]:
    if profile.is_bare:
        return []
    from infer.rules.verify import VerifyEdits

    return [VerifyEdits()]


def _reply_rules(profile: Profile) -> Iterator[Rule]:
    if profile.prompt == "coding":
        from infer.rules.code_blocks import CodeBlocks

        yield CodeBlocks(profile.is_interactive)


def works_in_blocks(ctx: Context, profile: Profile) -> bool:
    """If so, that rule introduces the agent and the workspace."""
    if profile.prompt != "coding":
        return False
    from infer.rules.code_blocks import uses_code_blocks

    return uses_code_blocks(ctx)
