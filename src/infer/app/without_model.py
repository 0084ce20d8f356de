"""An agent that has its tools and rules but no model, for looking at them and running a tool by hand."""

from collections.abc import Callable

from infer.app.agent import Agent
from infer.app.profiles import Profile
from infer.core.cancel import Cancel
from infer.core.errors import ModelError
from infer.core.events import Event, Front, Notice
from infer.core.loop import run_call
from infer.core.messages import Call, Message, user
from infer.core.model import Request
from infer.core.tools import Result
from infer.host.settings.layers import Settings


class NoModel:
    name = "none"
    window = None

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        raise ModelError("This needs a model, and none is asked here. Use `infer agent` instead.")

    def close(self) -> None:
        pass


def open_without_model(settings: Settings, profile: Profile, front: Front) -> Agent:
    """Its conversation is not saved."""
    for notice in settings.notices:
        front.show(Notice(notice))
    settings.override("storage.enabled", False)
    settings.override("session", "")
    return Agent(settings, profile, front, model=NoModel())


def run_by_hand(agent: Agent, call: Call) -> Result:
    """The call is a turn of its own, so that it is checkpointed like any other."""
    ctx = agent.ctx
    results: list[Result] = []

    def take_turn(prompt: Message) -> Message:
        if not results:  # a rule may ask for more, as it would of a model
            ctx.record(prompt)
            ctx.record({"role": "assistant", "content": "", "tool_calls": [call.as_json()]})
            results.append(run_call(ctx, call))
            ctx.record(results[0].as_message(call))
        return {"role": "assistant", "content": "Done."}

    with agent.holding_log():
        ctx.through_rules("around_turn", take_turn, user(f"{call.name} {call.raw_arguments}"))
    return results[0]
