"""What every interactive front drives: one conversation at a time, and the commands that act on it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Self

from infer.app.agent import Agent
from infer.app.model import with_fallbacks
from infer.app.slash.table import COMMANDS
from infer.app.system_prompt import KEY
from infer.app.typed.mentions import compose
from infer.app.typed.prefixes import joined, split_prefixes
from infer.core.context import Context
from infer.core.errors import InferError, UsageError
from infer.core.messages import Message
from infer.core.slash import SlashCommand, first_word
from infer.host.settings.layers import setting_key

MODEL_SETTINGS = "agent.model agent.fallback_models agent.max_tokens models url api_key gateway client pricing"
AT_ONCE = ("/mode", "/hitl")  # these must hold for the very next call


class Chat:
    def __init__(self, agent: Agent, own_commands: Iterable[SlashCommand] = ()) -> None:
        """A front's own commands replace shared ones of the same name."""
        self.agent = agent
        self._own_commands = tuple(own_commands)
        self._changed: set[str] = set()  # the settings that were changed for this conversation
        self.on_switch: Callable[[], None] = lambda: None
        self.put_in_input: Callable[[str], object] | None = None  # set by a front whose user types at this machine

    @property
    def ctx(self) -> Context:
        return self.agent.ctx

    @cached_property
    def commands(self) -> dict[str, SlashCommand]:
        every = (*self.agent.extensions.all("commands"), *COMMANDS, *self._own_commands)
        return {name: command for command in every for name in command.names}

    def add_commands(self, commands: Iterable[SlashCommand]) -> None:
        """More of the front's own."""
        self._own_commands += tuple(commands)
        vars(self).pop("commands", None)

    def refresh(self, extension: str = "") -> None:
        """Make the tools and the commands follow a change. `extension` may have had nothing to do until now."""
        agent = self.agent
        if extension:
            self.ctx.rules = [*agent.extensions.reconsider(extension), *self.ctx.rules]
        if not agent.has_fixed_kits:
            agent.stock_toolbox()
        vars(self).pop("commands", None)

    def submit(self, typed: str, attach: Callable[[Message], Message] = lambda prompt: prompt) -> str:
        """Do what the user typed. The result is a command's output; a turn shows itself through events."""
        self.ctx.cancel.clear()
        if _is_direct(typed):
            from infer.app.typed.direct import run_directly

            return run_directly(self.agent, typed.strip())
        rest, keys = split_prefixes(self.agent, typed.strip())
        name, text = first_word(rest)
        outcome = self.find(name[1:]).run(self, text) if _is_command(name) else self.compose(rest)
        if isinstance(outcome, dict):
            self.send(attach(joined(outcome, keys | ({"commands": [name[1:]]} if _is_command(name) else {}))))
        return outcome if isinstance(outcome, str) else ""

    def settle_system_prompt(self) -> str:
        """A turn builds it, so a command that shows or measures it may come too early."""
        self.ctx.system = self.ctx.system or self.agent.system_prompt({})
        return self.ctx.system

    def compose(self, typed: str) -> Message | None:
        return compose(self.ctx, typed) if typed else None

    def send(self, prompt: Message) -> Message:
        return self.agent.run(prompt)

    def steer(self, typed: str) -> bool:
        """From any thread, while a turn runs: a message reaches the model at its next step, and a mode holds at once.

        False for any other command, which the front submits when the turn has ended.
        """
        name, text = first_word(typed.strip())
        try:
            if name in AT_ONCE:
                self.ctx.notify(str(self.find(name[1:]).run(self, text)))
            elif _is_command(name) or _is_direct(typed):
                return False
            elif message := self.compose(typed.strip()):
                self.ctx.inbox.append(message | {"steer": True})
        except InferError as error:  # which must not end the turn
            self.ctx.notify(str(error))
        return True

    def switch(self, conversation: str = "", *, keep_settings: bool = False) -> None:
        """Go to a saved conversation, or to a new one. The model, the mode and the money spent stay."""
        old = self.agent
        settings = old.settings.copy()
        dropped = set() if keep_settings else set(self._changed)
        for key in dropped:
            settings.drop_override(key)
        settings.override("session", "")
        settings.override("agent.model", old.ctx.model.name)
        self.agent = Agent(settings, old.profile, old.ctx.front, resume=conversation)
        self._changed -= dropped
        self.ctx.mode = old.ctx.mode
        self.agent.spend_from(old.budget)
        old.close()
        self.on_switch()

    def change_setting(self, key: str, value: str) -> None:
        """For this conversation alone. What was built from the old value is built again."""
        ctx, settings = self.ctx, self.agent.settings
        if setting_key(key) == ("agent", "mode"):
            settings.override(key, value)
            ctx.mode = settings["agent.mode"] or ctx.mode
            return
        trial = settings.copy()
        trial.override(key, value)
        if any(trial[each] != settings[each] for each in MODEL_SETTINGS.split()):
            old, ctx.model = ctx.model, with_fallbacks(trial, trial["agent.model"] or ctx.model.name)
            old.close()
        settings.override(key, value)
        self._changed.add(key)
        if key == KEY or not self.agent.has_fixed_kits:  # a subagent's prompt came with its kits
            ctx.system = ""
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.agent.close()

    def find(self, name: str) -> SlashCommand:
        """By one of its names, or by a beginning that no other command shares."""
        if name in self.commands:
            return self.commands[name]
        if len(begun := {command for full, command in self.commands.items() if full.startswith(name)}) == 1:
            return begun.pop()
        from difflib import get_close_matches

        hint = "".join(f" Did you mean /{near}?" for near in get_close_matches(name, self.commands, n=1))
        raise UsageError(f"There is no command /{name}.{hint} /help lists them.")


def _is_direct(typed: str) -> bool:
    """`![` begins an image in Markdown."""
    return typed.lstrip().startswith("!") and not typed.lstrip().startswith("![")


def _is_command(word: str) -> bool:
    """/etc/hosts is not."""
    return word.startswith("/") and word[1:].replace("-", "").replace("_", "").replace(":", "").isalnum()
