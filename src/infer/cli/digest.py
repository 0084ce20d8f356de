"""What `infer mail` and `infer news` share: an agent with no tools, and a digest on stdout."""

from collections.abc import Callable

from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.cli.arguments import Arguments
from infer.cli.start import settled
from infer.core.context import Context
from infer.fronts.lines import Lines
from infer.fronts.lines.formatted import print_markdown
from infer.host.settings.layers import Settings


def print_digest(arguments: Arguments, settings: Settings, write: Callable[[Context], str]) -> int:
    """A digest that names its gaps is a success. Where there is none to give, `write` raises an InferError."""
    front = Lines.configured(settings, arguments.flags, stream=False)
    with Agent(settled(settings, front), PIPE, front, kits=()) as agent:
        print_markdown(write(agent.ctx))
    return 0
