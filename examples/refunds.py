"""An agent with a tool of its own, and a rule that limits it: python refunds.py "Refund 30 euros on order 17"."""

import sys

import infer
from infer.core.rules import Rule
from infer.core.tools import Result

MOST_EUROS = 50


@infer.tool(infer.Effect.ACTS)
def refund(order: int, euros: float) -> str:
    """Pay money back to a customer."""
    return f"Refunded {euros:.2f} euros on order {order}."


class SmallRefundsOnly(Rule):
    """A limit in the prompt is a request. This one holds whatever the model decides."""

    def around_call(self, ctx, invocation, proceed):
        if invocation.tool.name == "refund" and invocation.arguments["euros"] > MOST_EUROS:
            return Result(f"A refund of over {MOST_EUROS} euros needs a manager.", error=True)
        return proceed(invocation)


print(infer.run(sys.argv[1], tools=[refund], rules=[SmallRefundsOnly()]))
