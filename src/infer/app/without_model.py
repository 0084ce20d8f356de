"""An agent that has its tools and rules but no model, for looking at them and running a tool by hand."""

from collections.abc import Callable

from infer.app.agent import Agent
from infer.app.profiles import Profile
from infer.core.cancel import Cancel
from infer.core.errors import ModelError
from infer.core.events import Event, Front, Notice
from infer.core.messages import Message
from infer.core.model import Request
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
