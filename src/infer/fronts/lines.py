"""The front for plain terminals and pipes: the answer on stdout, all else on stderr."""

import sys
from collections.abc import Callable, Container
from os.path import commonprefix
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
from infer.core.messages import Call, Message, text_of
from infer.host.terminal import ask, harmless, show_progress, tell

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
            case Retry(reason, wait):
                if self.stream:
                    self.stream.start_again()
                self.show(Notice(f"{reason} Trying again in {wait:.3g} s."))
            case Notice(text):
                self.tell(text)
            case Progress(label, done, total) if sys.stderr.isatty():
                show_progress(f"{label}: {done} of {total}" * (done < total))
            case CallStarted(call) if self._calls:
                self._last_line = describe_call(call, self._verbose)
                tell(self._last_line, dim=True)
            case Logged(message):
                self._show_entry(message)

    def tell(self, text: str) -> None:
        tell("\n" * bool(self.stream and self.stream.is_mid_line and sys.stdout.isatty()) + f"infer: {text}")

    def approve(self, approval: Approval) -> Decision | None:
        from infer.fronts.approving import approve

        is_shown = self._last_line == f"$ {approval.preview}" and self._last_line.isprintable() and sys.stderr.isatty()
        return approve(approval, is_shown)

    def ask(self, question: Question) -> str | None:
        labels = {str(number): label for number, (label, _) in enumerate(question.options, 1)}
        options = "".join(f"  {n}. {': '.join(filter(None, option))}\n" for n, option in enumerate(question.options, 1))
        how = (
            "Answer"
            if not labels
            else "Numbers, or your own words"
            if question.multiple
            else "A number, or your own words"
        )
        answer = ask(f"{question.text}\n{options}{how}: ")
        picks = (answer or "").replace(",", " ").split()
        is_choice = picks and all(pick in labels for pick in picks) and (question.multiple or len(picks) == 1)
        return ", ".join(labels[pick] for pick in picks) if is_choice else answer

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


class Streaming:
    """A retried reply skips the part that is written. If it differs within that part, `on_diverge` can say so."""

    def __init__(self, write: Callable[[str], None], on_diverge: Callable[[], None]) -> None:
        self._write, self._on_diverge = write, on_diverge
        self._written: list[str] = []
        self._to_skip = ""
        self._skipped = 0

    @property
    def is_mid_line(self) -> bool:
        return bool(self._written) and not self._written[-1].endswith("\n")

    def add(self, text: str) -> None:
        if self._skipped < len(self._to_skip):
            same = len(commonprefix([text, self._to_skip[self._skipped : self._skipped + len(text)]]))
            self._skipped += same
            text = text[same:]
            if text and self._skipped < len(self._to_skip):
                text = self._diverge() + text
        if text:
            self._written.append(text)
            self._write(text)

    def start_again(self) -> None:
        self._to_skip, self._skipped = "".join(self._written), 0

    def end(self) -> None:
        self._written, self._to_skip, self._skipped = [], "", 0

    def _diverge(self) -> str:
        """Go on from the start of the line in which the new reply first differs."""
        shared = self._to_skip[: self._skipped]
        start = shared.rfind("\n") + 1
        self.end()
        self._on_diverge()
        self._written = [shared[:start]]
        return shared[start:]


def _matters(event: Event) -> bool:
    """Even to somebody who wants quiet."""
    return isinstance(event, Text | Retry | Logged) or (isinstance(event, Notice) and event.text.startswith("Refused"))


class StreamedText(Streaming):
    """Prints a reply as it arrives."""

    def __init__(self) -> None:
        super().__init__(
            lambda text: print(text, end="", flush=True),
            lambda: tell("infer: The new reply differs from the one that was cut off, and goes on from there."),
        )

    def add(self, text: str) -> None:
        super().add(harmless(text, for_file=not sys.stdout.isatty()))

    def end(self) -> None:
        if self.is_mid_line:
            print(flush=True)
        super().end()


def describe_call(call: Call, whole: bool = False) -> str:
    from infer.fronts.describing import subject_of

    return (
        f"$ {subject_of(call, whole=True)}" if call.name == "bash" else f"{call.name} {subject_of(call, whole)}".strip()
    )


def _failure(result: Message) -> str:
    """A command's reason comes last, and a tool's first."""
    lines = text_of(result).strip().split("\n")
    return f"  failed: {lines[-1 if result.get('name') == 'bash' else 0][:200]}"


def print_answer(text: str) -> None:
    if text := harmless(text, for_file=not sys.stdout.isatty()).rstrip():
        print(text, flush=True)
