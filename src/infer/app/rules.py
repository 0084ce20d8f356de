"""The rules of a conversation, outermost first."""

from collections.abc import Sequence

from infer.app.profiles import Profile
from infer.core.context import Context
from infer.core.rules import Rule
from infer.host.spending import Ledger
from infer.rules.budget import Budget
from infer.rules.checkpoint import Checkpoint
from infer.rules.compaction import Compaction
from infer.rules.permission.rule import Permission
from infer.rules.repeats import RepeatGuard
from infer.rules.secrets import MaskSecrets
from infer.rules.steps import StepLimit, WholeAnswer
from infer.rules.thinking import ThinkingLevel


def rules_for(ctx: Context, profile: Profile, further: Sequence[Rule]) -> list[Rule]:
    return [
        StepLimit(profile.max_steps),
        Compaction(),
        *further,
        WholeAnswer(),
        *_coding_rules(profile),
        RepeatGuard(),
        ThinkingLevel(),
        Budget(Ledger(ctx.settings.home)),
        Permission(),
        Checkpoint(),
        MaskSecrets(),
    ]


def _coding_rules(profile: Profile) -> list[Rule]:
    if profile.is_bare:
        return []
    from infer.app.surroundings import KeepSurroundings
    from infer.rules.verify import VerifyEdits

    return [KeepSurroundings(), VerifyEdits()]
