"""One running `claude`: prompts go in and the API's own events come out, as lines of JSON."""

import json
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, cast

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ModelError
from infer.core.events import Event, Retry
from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.host.prompts import PromptFiles
from infer.models.endpoint import Endpoint
from infer.models.failures import failure
from infer.models.subscriptions.claude_code import command
from infer.models.subscriptions.claude_code.relay import Relay
from infer.models.subscriptions.program import Inbox, OutOfStep, empty_folder
from infer.models.wire.anthropic.reply import Reply
from infer.models.wire.anthropic.request import image_block
from infer.models.wire.draft import Draft, StreamError

PREFIX = f"mcp__{command.SERVER}__"


class ClaudeSession:
    def __init__(self, settings: Settings, endpoint: Endpoint, request: Request) -> None:
        self._endpoint = endpoint
        self._inbox: Inbox[Json] = Inbox(settings, "claude_code")
        self._has_answered = False
        where = PromptFiles(settings)("claude-code", workspace=settings.workspace, prefix=PREFIX)
        with ExitStack() as opened:
            folder = Path(opened.enter_context(tempfile.TemporaryDirectory(dir=empty_folder(settings))))
            (system := folder / "system.md").write_text(
                f"{request.system}\n\n{where}" if request.tools else request.system, "utf-8", "replace"
            )
            self._relay = Relay(folder, request.tools)
            opened.callback(self._relay.close)
            self._process = command.start(settings, endpoint, request, system, self._relay.server)
            self._opened = opened.pop_all()
        threading.Thread(target=self._listen, name="claude", daemon=True).start()

    def say(self, prompt: Message, cancel: Cancel) -> None:
        images = [image_block(url) for url in prompt.get("images", ()) if url.startswith("data:")]
        content = [*images, {"type": "text", "text": prompt["content"] or "(empty)"}]
        # `client_composed` has the text taken as it stands, even if it begins like one of its slash commands.
        line = json.dumps({"type": "user", "message": {"role": "user", "content": content}, "client_composed": True})
        stdin = cast(IO[bytes], self._process.stdin)
        with suppress(BrokenPipeError), cancel.on(self._kill):  # `read` says why it has gone
            stdin.write(line.encode() + b"\n")
            stdin.flush()

    def hand_on(self, results: list[Message]) -> None:
        self._relay.hand_on(results)

    def read(self, show: Callable[[Event], None], cancel: Cancel) -> Draft:
        try:
            draft = self._read(show, cancel)
        except StreamError as error:
            raise failure(self._endpoint, error.args[0]) from None
        for call in draft.calls:
            call.name = call.name.removeprefix(PREFIX)
        self._has_answered = True
        return draft

    def close(self) -> None:
        self._kill()
        self._process.wait()
        with suppress(BrokenPipeError):
            cast(IO[bytes], self._process.stdin).close()
        self._opened.close()

    def _read(self, show: Callable[[Event], None], cancel: Cancel) -> Draft:
        reply = Reply(draft := Draft(show))
        while True:
            match self._next(cancel):
                case {"type": "stream_event", "event": {"type": "message_start"} as event}:
                    if draft.text:
                        show(Retry("Claude Code began its reply again.", 0))
                    (reply := Reply(draft := Draft(show))).read(event)
                case {"type": "stream_event", "event": {"type": "message_stop"}}:
                    reply.close()
                    if draft.calls or draft.cut_off:
                        return draft
                case {"type": "stream_event", "event": event}:
                    reply.read(event)
                case {"type": "system", "subtype": "api_retry"} as retry:
                    reply = Reply(draft := Draft(show))
                    show(Retry(f"Claude Code failed: {retry.get('error')}.", retry.get("retry_delay_ms", 0) / 1000))
                case {"type": "result"} as result:
                    if result.get("is_error") or not draft.finished:
                        raise self._failure(result)
                    return draft

    def _next(self, cancel: Cancel) -> Json:
        match line := self._inbox.take(cancel):
            case {"type": "stream_event" | "result"} if self._relay.holds_results:
                raise OutOfStep
            case {"type": "exit"} if self._has_answered:
                raise OutOfStep
            case {"type": "exit", "words": words}:
                raise ModelError(f"Claude Code stopped: {words}\nRun `claude update`, then `infer claude-code test`.")
            case {"type": "assistant", "error": "authentication_failed"}:
                raise ModelError(command.SIGNED_OUT)
            case {"type": "assistant", "error": "model_not_found"}:
                raise ModelError(f"Claude Code has no model {self._endpoint.model}. Name another with -m.")
        return line

    def _failure(self, result: Json) -> ModelError:
        return failure(
            self._endpoint, result.get("result") or result.get("errors"), result.get("api_error_status") or 0
        )

    def _listen(self) -> None:
        last_words = "it gave no reason."
        with cast(IO[bytes], self._process.stdout) as lines:
            for line in lines:
                try:
                    self._inbox.put(json.loads(line) or {})
                except ValueError:
                    last_words = line.decode(errors="replace").strip()[:300] or last_words
        self._inbox.put({"type": "exit", "words": last_words})

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
