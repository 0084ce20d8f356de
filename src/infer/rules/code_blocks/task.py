"""What the user's words ask for. A small model answers with code whether or not it should be carried out."""

import re

from infer.core.context import Context
from infer.core.messages import text_of

QUESTION = re.compile(r"(?:how|what|why|which|where|who|explain|describe|summari[sz]e)\b(?! about)", re.IGNORECASE)
HOW_TO = re.compile(r"\b(?:how (?:to|\w+ (?:I|we|you|one))|(?:what|which|the) command|an example)\b", re.IGNORECASE)
ORDER = re.compile(
    r"[.?!]\s+\w[^?]{0,500}$|(?:,|\b(?:and|then|please|(?:can|could) you)) (?:add|change|fix|put|save|write)\b",
    re.IGNORECASE,
)
COMMAND = re.compile(r"\b(?:python3?|pytest|bash|sh|node) [\w./-]+\.(?:py|sh|js)\b")
NOT_TO_RUN = re.compile(r"(?:not|n.t|never|without) (?:\w+ )?(?:run|execut|start)", re.IGNORECASE)
REMOVAL = re.compile(r"\b(?:remov|delet|drop|renam|replac|mov|merg|split|inlin|typo|misspel|instead)", re.IGNORECASE)


def task_of(ctx: Context) -> str:
    return text_of(ctx.log.turn()[0]).strip()


def is_question(task: str) -> bool:
    """With no order after it."""
    return bool(QUESTION.match(task)) and not ORDER.search(task)


def asks_how(task: str) -> bool:
    return is_question(task) and bool(HOW_TO.search(task))


def command_in(task: str) -> str:
    """Such as `python3 app.py`, unless the task may be saying not to run it."""
    named = COMMAND.search(task)
    return named[0] if named and not NOT_TO_RUN.search(task) else ""


def asks_to_remove(task: str) -> bool:
    return bool(REMOVAL.search(task))
