"""Usage: infer shell-init bash|zsh|fish

Prints a script that gives the shell tab completion for infer, and makes Ctrl-G turn the words on the command line
into a command, which is left there for you to run.

  eval "$(infer shell-init bash)"    # in ~/.bashrc
  eval "$(infer shell-init zsh)"     # in ~/.zshrc, after compinit
  infer shell-init fish | source     # in ~/.config/fish/config.fish
"""

import re
import sys
from pathlib import Path

from infer.cli.arguments import Arguments, Flag
from infer.core.errors import InferError, UsageError
from infer.host.settings.layers import Settings
from infer.host.terminal import REORDERING, harmless

VERBS = SHELLS = ("bash", "zsh", "fish")
FLAGS = [
    Flag("--complete", "Print what may follow the words on stdin, one a line (Tab runs this)"),
    Flag("--suggest", "Print a command that does what stdin says (Ctrl-G runs this)"),
]


def run(arguments: Arguments, settings: Settings) -> None:
    if (shell := " ".join(arguments.words)) not in SHELLS:
        raise UsageError(f"Usage: infer shell-init {'|'.join(SHELLS)}")
    if "complete" in arguments.flags:
        from infer.cli.completion import completions

        *before, begun = sys.stdin.read().removesuffix("\n").split("\n")
        for word, meaning in completions(before, begun, settings).items():
            print(harmless(f"{word}\t{meaning}"))
    elif "suggest" in arguments.flags:
        print(_suggest(shell, sys.stdin.read().strip(), settings))
    else:
        print(Path(__file__).with_name("shells").joinpath(f"init.{shell}").read_text(), end="")


def _suggest(shell: str, wish: str, settings: Settings) -> str:
    from infer.cli.start import open_toolless
    from infer.fronts.lines import Lines

    if not wish:
        raise UsageError("Type what the command should do, then press the key.")
    settings.override("storage.enabled", False)
    with open_toolless(settings, Lines()) as agent:
        system = agent.ctx.prompts("shell-command", shell=shell, system=sys.platform)
        if command := command_in(agent.ctx.ask_model(system, wish)):
            return command
    raise InferError("The model gave no command. Try other words.")


def command_in(reply: str) -> str:
    """Without fences, a prompt sign, or anything that would make it look other than it is."""
    text = harmless(reply).translate(dict.fromkeys(REORDERING)).strip()
    if fenced := re.search(r"```(?:[\w-]* *\n)?(.*?)(?:```|\Z)", text, re.DOTALL) or re.fullmatch("`([^`]*)`", text):
        text = fenced[1].strip()
    return text.removeprefix("$ ")
