"""Usage: infer [FLAGS] PROMPT
       infer COMMAND [FLAGS]
       infer help [COMMAND]

Does what the prompt asks, with a sandboxed shell, and prints the answer. Piped input comes before the prompt.

  infer "what directory am I in"
  cat crash.log | infer "why did this fail"
  infer -j '{"name":"string","pid":0}' "the process that uses most memory"
"""

import sys

from infer.app.profiles import PIPE
from infer.cli.arguments import Arguments
from infer.cli.commands import module_of
from infer.cli.start import answer_rules, gather, has_prompt, open_agent, prompt_for
from infer.core.errors import UsageError
from infer.fronts.lines import Lines
from infer.fronts.pipe import answer, read_stdin
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> int:
    flags, rules = arguments.flags, answer_rules(arguments, settings)
    given = gather(arguments, "" if "no-stdin" in flags else read_stdin())
    if not has_prompt(arguments, given):
        if sys.stdin.isatty() and not rules and "telegram" not in flags:
            return int(module_of("chat").run(arguments, settings))
        raise UsageError('There is no prompt. Usage: infer [FLAGS] "PROMPT"; see `infer --help`.')
    front = Lines.configured(settings, flags, stream="stream" in flags and not rules)
    with open_agent(arguments, settings, PIPE, front, rules) as agent:
        return answer(agent, front, prompt_for(agent, arguments, given))
