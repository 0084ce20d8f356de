"""roll dice"""

import random

import infer
from infer.core.errors import UsageError
from infer.core.slash import SlashCommand


@infer.tool(infer.Effect.NONE)
def roll(sides: int = 6) -> int:
    """Roll a die. Use this rather than making a number up."""
    return random.randint(1, sides)


def commands(ctx):
    return [SlashCommand(("roll",), "[SIDES]", "Roll a die", _roll_by_hand)]


def _roll_by_hand(chat, text):
    sides = text or "6"
    if not sides.isdecimal() or not int(sides):
        raise UsageError("Usage: /roll [SIDES]")
    return f"You rolled {roll.run(chat.ctx, {'sides': int(sides)}).text}."
