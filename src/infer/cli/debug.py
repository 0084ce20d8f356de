"""Usage: infer debug agent system_prompt
       infer debug request

Shows what `infer agent` would send from this folder: its system prompt, or the size of each part of its first request.
No model is asked.
"""

import json

from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.cli.arguments import Arguments
from infer.cli.listing import print_listing
from infer.cli.verbs import dispatch
from infer.core.messages import user
from infer.core.model import Request
from infer.core.tokens import tokens_in
from infer.fronts.lines import Lines, print_answer
from infer.host.secrets import Secrets
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> None:
    dispatch("debug", {"agent system_prompt": _system_prompt, "request": _sizes}, arguments, settings)


def _system_prompt(arguments: Arguments, settings: Settings) -> None:
    print_answer(_first_request(settings).system)


def _sizes(arguments: Arguments, settings: Settings) -> None:
    request = _first_request(settings)
    parts = {"system prompt": request.system}
    for tool in request.tools:
        function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        parts[f"tool {tool.name}"] = json.dumps({"type": "function", "function": function}, separators=(",", ":"))
    parts["total"] = "".join(parts.values())
    rows = [{"part": part, "bytes": len(text.encode()), "tokens": tokens_in(text)} for part, text in parts.items()]
    print_listing(arguments, rows)


def _first_request(settings: Settings) -> Request:
    with open_without_model(settings, CODING, Lines()) as agent:
        ctx = agent.ctx
        return Request(ctx.use(Secrets).mask(agent.system_prompt(user(""))), [], ctx.tools.offered(()))
