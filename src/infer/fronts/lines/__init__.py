"""The front for plain terminals and pipes: the answer on stdout, all else on stderr."""

import sys
from collections.abc import Container
from typing import Self

from infer.core.context import Settings
from infer.core.events import (
    Approval,
    CallStarted,
    Decision,
    Event,
    Logged,
    Notice,
    Progress,
    Question,
    Retry,
    Text,
    Thinking,
)
from infer.core.messages import Message, text_of
from infer.fronts.lines.streaming import StreamedText
from infer.host.terminal import harmless, show_progress, tell

RESULT_CHARACTERS = 500


class Lines:
    def __init__(
        self,
        *,
        stream: bool = False,
        calls: bool = False,
        verbose: bool = False,
        thinking: bool = False,
        quiet: bool = False,
    ) -> None:
        self._quiet = quiet
        self.stream = StreamedText() if stream else None
        self.refused = False  # whether anything was refused for want of an approver
        self._calls = calls or verbose
        self._verbose = verbose
        self._shows_thinking = thinking
        self._is_thinking = False
        self._last_line = ""  # if it describes a call

    @classmethod
    def configured(
        cls, settings: Settings, flags: Container[str], *, stream: bool = False, calls: bool = False
    ) -> Self:
        verbose = "verbose" in flags or settings["agent.verbose_tools"]
        return cls(
            stream=stream,
            calls=calls,
            verbose=verbose,
            thinking=settings["agent.show_thinking"],
            quiet=settings["quiet"],
        )

    def show(self, event: Event) -> None:
        if self._quiet and not _matters(event):
            return
        if self._is_thinking and not isinstance(event, Thinking):
            self._is_thinking = False
            tell("")
        self._last_line = ""
        match event:
            case Thinking(text) if self._shows_thinking:
                self._is_thinking = True
                tell(text, dim=True, end="")
            case Text(text) if self.stream:
                self.stream.add(text)
            case Retry():
                if self.stream:
                    self.stream.start_again()
                self.show(Notice(event.text))
            case Notice(text):
                self.tell(text)
            case Progress() if sys.stderr.isatty():
                show_progress(event.text)
            case CallStarted(call) if self._calls:
                from infer.fronts.describing import describe_call

                self._last_line = describe_call(call, self._verbose)
                tell(self._last_line, dim=True)
            case Logged(message):
                self._show_entry(message)

    def tell(self, text: str) -> None:
        tell("\n" * bool(self.stream and self.stream.is_mid_line and sys.stdout.isatty()) + f"infer: {text}")

    def approve(self, approval: Approval) -> Decision | None:
        from infer.fronts.lines.asking import approve

        is_shown = self._last_line == f"$ {approval.preview}" and self._last_line.isprintable() and sys.stderr.isatty()
        return approve(approval, is_shown)

    def ask(self, question: Question) -> str | None:
        from infer.fronts.lines.asking import answer_to

        return answer_to(question)

    def _show_entry(self, entry: Message) -> None:
        self.refused |= entry.get("refused") == "unattended"
        if entry["role"] == "assistant" and self.stream:
            self.stream.end()
        if not self._verbose:
            if self._calls and entry.get("error") and "refused" not in entry:
                tell(_failure(entry), dim=True)
            return
        if entry["role"] == "tool":
            text = text_of(entry)
            tell(text[:RESULT_CHARACTERS].rstrip() + "…" * (len(text) > RESULT_CHARACTERS), dim=True)
        elif usage := entry.get("usage"):
            about, cost = "about " * usage.get("estimated", False), sum(entry.get("cost", {}).values())
            tokens = f"{about}{usage['input']} in ({usage['cached']} cached), {usage['output']} out"
            tell(f"tokens: {tokens}; cost: {f'{about}${cost:.4f}' if 'cost' in entry else 'unknown'}", dim=True)


def _matters(event: Event) -> bool:
    """Even to somebody who wants quiet."""
    return isinstance(event, Text | Retry | Logged) or (isinstance(event, Notice) and event.is_refusal)


def _failure(result: Message) -> str:
    """A command's reason comes last, and a tool's first."""
    lines = text_of(result).strip().split("\n")
    return f"  failed: {lines[-1 if result.get('name') == 'bash' else 0][:200]}"


def print_answer(text: str) -> None:
    if text := harmless(text, for_file=not sys.stdout.isatty()).rstrip():
        print(text, flush=True)
