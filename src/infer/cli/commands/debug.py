"""Usage: infer debug agent system_prompt
       infer debug request

Shows what `infer agent` would send from this folder: its system prompt, or the size of each part of its first request.
No model is asked.
"""

from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing
from infer.core.messages import user
from infer.core.model import Request
from infer.core.tokens import tokens_in
from infer.fronts.lines import Lines, print_answer
from infer.host.http import json_bytes
from infer.host.secrets import Secrets
from infer.host.settings.layers import Settings
from infer.models.wire.chat import tool_definitions


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("debug", VERBS, arguments, settings)


def _system_prompt(arguments: Arguments, settings: Settings) -> None:
    print_answer(_first_request(settings).system)


def _sizes(arguments: Arguments, settings: Settings) -> None:
    request = _first_request(settings)
    parts = {"system prompt": request.system}
    for definition in tool_definitions(request):
        parts[f"tool {definition['function']['name']}"] = json_bytes(definition).decode()
    parts["total"] = "".join(parts.values())
    rows = [{"part": part, "bytes": len(text.encode()), "tokens": tokens_in(text)} for part, text in parts.items()]
    print_listing(arguments, rows)


def _first_request(settings: Settings) -> Request:
    with open_without_model(settings, CODING, Lines()) as agent:
        ctx = agent.ctx
        return Request(ctx.use(Secrets).mask(agent.system_prompt(user(""))), [], ctx.tools.offered(()))


VERBS: Verbs = {"agent system_prompt": _system_prompt, "request": _sizes}
