"""What a shortcut does when it is typed. The user chose the command, so it runs outside the sandbox."""

import json
import re
import shlex
from contextlib import suppress

from infer.core.context import Context
from infer.core.errors import InferError, UsageError
from infer.core.events import Approval
from infer.core.loop import run_call
from infer.core.messages import Call, Json, nudge, user
from infer.core.slash import Outcome
from infer.host.bash.risk import risk_of
from infer.host.processes import module_command
from infer.host.prompts import built_in_names, fill
from infer.host.sandbox.programs import run_program, scratch_file
from infer.host.sandbox.shell import FULL
from infer.host.settings.places import absolute
from infer.host.terminal.tables import table
from infer.host.text.wording import typed_words
from infer.host.tools.names import in_our_words
from infer.kits.shortcuts.templates import command_line

TIMEOUT = 600
MAX_CAPTURED = 8 * 2**20
MAX_FIELD = 60_000


def run_shortcut(ctx: Context, shortcut: Json, text: str) -> Outcome:
    name = f"/{shortcut['name']}"
    if subcommands := {each["name"]: each for each in shortcut["subcommands"]}:
        if not text:
            return table([{"command": f"{name} {key}", "does": sub["description"]} for key, sub in subcommands.items()])
        word, text = (*text.split(maxsplit=1), "")[:2]
        if word not in subcommands:
            raise UsageError(f"Usage: {name} {'|'.join(subcommands)}")
        shortcut, name = subcommands[word], f"{name} {word}"
    if "prompt" in shortcut:
        return user(_with_input(ctx, shortcut["prompt"], {"input": text}))
    return Run(ctx, shortcut, name, text).output()


class Run:
    def __init__(self, ctx: Context, shortcut: Json, name: str, text: str) -> None:
        self._ctx, self._shortcut, self._name, self._text = ctx, shortcut, name, text

    def output(self) -> str:
        if snippet := self._shortcut.get("snippet"):
            output = self._complete(snippet, self._call_tool() if "tool" in self._shortcut else self._capture())
        else:
            output = self._call_tool() if "tool" in self._shortcut else self._execute(self._line())
        if output and self._shortcut.get("context", True):
            typed = f"{self._name} {self._text}".strip()
            message = nudge(self._ctx.prompts("shortcut-output", typed=typed, output=output))
            self._ctx.record(message | {"outside": self._name})
        return output or "Done."

    def _complete(self, snippet: Json, output: str) -> str:
        fields = {"input": self._text} | _fields_of(output)
        template = snippet.get("template", "").strip() or "{llm}"
        if template.startswith("!!"):
            raise InferError(f"{self._name} calls a tool in its template. Use `tool` and `tool_args` instead.")
        if is_command := template.startswith("!"):
            command_line(template[1:], fields | {"llm": ""})  # a faulty template should not cost a request
        fields["llm"] = self._ctx.ask_model("", _with_input(self._ctx, snippet["prompt"], fields)).strip()
        if not fields["llm"]:
            raise InferError(f"The model gave {self._name} no text. Try again.")
        return self._confirm(command_line(template[1:], fields)) if is_command else fill(template, fields)

    def _confirm(self, line: str) -> str:
        decision = self._ctx.approve(Approval("Run this outside the sandbox?", preview=line, risk=risk_of(line)))
        if not decision:
            raise InferError(f"Not run, because nobody is here to confirm it:\n{line}")
        return self._execute(line) if decision.approved else "Not run."

    def _call_tool(self) -> str:
        given = self._shortcut.get("tool_args", {})
        arguments = {k: fill(v, {"input": self._text}) if isinstance(v, str) else v for k, v in given.items()}
        tool, arguments = in_our_words(self._ctx.tools, self._shortcut["tool"], arguments)
        result = run_call(self._ctx, Call("shortcut", tool, json.dumps(arguments)))
        if result.error:
            raise InferError(f"{self._name} failed: {result.text}")
        return result.text

    def _line(self) -> str:
        session = [self._ctx.conversation] if self._shortcut.get("pass_session_id") else []
        return shlex.join([*self._program(), *self._shortcut["args"], *typed_words(self._text), *session])

    def _program(self) -> list[str]:
        if (command := self._shortcut["command"]) == "infer":
            return module_command("infer")
        return [self._place(command) if command.startswith("~/") else command]

    def _capture(self) -> str:
        """Stdout alone, and with its middle: it may be JSON."""
        with scratch_file(self._ctx) as path, path.open(encoding="utf-8-sig", errors="replace") as file:
            try:
                self._execute(f"{self._line()} >{shlex.quote(str(path))}")
            except InferError as error:
                raise InferError(_fields_of(file.read(MAX_CAPTURED)).get("error") or str(error)) from None
            return file.read(MAX_CAPTURED)

    def _execute(self, line: str) -> str:
        if folder := self._shortcut.get("working_dir"):
            line = f"cd {shlex.quote(self._place(folder))} || exit; {line}"
        finished = run_program(self._ctx, line, self._shortcut.get("timeout") or TIMEOUT, FULL)
        if finished.failure:
            raise InferError(finished.report(self._name))
        return finished.output

    def _place(self, path: str) -> str:
        return str(absolute(path, self._ctx.settings.home, self._ctx.workspace))


def _with_input(ctx: Context, prompt: str, fields: dict[str, str]) -> str:
    """What the user typed goes at the end, unless the prompt has a place for it."""
    prompt = re.sub(rf"\{{prompt:({'|'.join(built_in_names())})\}}", lambda named: ctx.prompts(named[1]), prompt)
    filled = fill(prompt, fields).strip()
    return filled if "{input}" in prompt else f"{filled}\n\n{fields['input']}".strip()


def _fields_of(output: str) -> dict[str, str]:
    fields = {"output": output.strip()}
    with suppress(ValueError, AttributeError, RecursionError):
        fields |= {k: v if isinstance(v, str) else json.dumps(v) for k, v in json.loads(output).items()}
    return {
        key: text[:MAX_FIELD] + "\n[the rest is left out]" * (len(text) > MAX_FIELD) for key, text in fields.items()
    }
