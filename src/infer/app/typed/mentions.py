"""What `@path` and `#38` bring into a prompt. Only what the user typed may be passed here."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.core.folds import sources_of
from infer.core.messages import Message, text_of, user
from infer.host.files.attachments import image_type, is_recording, read_image, read_text
from infer.host.settings.places import absolute

PATH = r"""(?<![^\s(\[,"'`])@(?:"([^"\n]+)"|(\S+))"""
ISSUE = r"(?i)(?:(?<![^\s(\[,])#|\bissue\s+#?)([1-9]\d{0,6})(?![\w-]|\.\d)"
CLOSING = ".,;:!?)]\"'`"
MAX_MENTIONED = 100_000  # characters
MAX_LISTED = 200
MAX_ISSUES = 5


def compose(ctx: Context, typed: str) -> Message:
    """The user's words, after the files, folders and issues that they mention."""
    prose = "".join(typed.split("```")[::2])  # quoted code mentions nothing
    files = _files(ctx, prose) if "@" in prose else ()
    issues = _issues(ctx, prose) if "#" in prose or "issue" in prose.lower() else ()
    return with_attachments(user(typed), [*files, *issues])


def with_attachments(prompt: Message, attachments: Sequence[Message]) -> Message:
    if not attachments:
        return prompt
    parts = [*attachments, prompt]
    return user(
        "\n\n".join(filter(None, map(text_of, parts))),
        images=[image for part in parts for image in part.get("images", ())],
        attached=True,
        outside=sources_of(*parts),
    )


def attach(path: Path, name: str) -> Message:
    """A text file, an image or a folder's listing, labelled with `name`."""
    if path.is_dir():
        return user(f'<folder path="{name}">\n{listing(path, MAX_LISTED)}\n</folder>')
    if path.is_file():  # a pipe cannot be read twice
        with path.open("rb") as file:
            if image_type(file.read(12)):
                return user(f'<image path="{name}"/>', images=[read_image(path)])
    return user(f'<file path="{name}">\n{read_text(path)}\n</file>')


def transcript(ctx: Context, path: Path, name: str) -> Message:
    from infer.host.speech.transcribe import transcribe_file

    return user(f'<transcript path="{name}">\n{transcribe_file(ctx, path)}\n</transcript>')


def listing(folder: Path, limit: int) -> str:
    """Its names on one line, with hidden ones last."""
    entries = sorted(os.scandir(folder), key=lambda entry: (entry.name.startswith("."), entry.name))
    names = [entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries[:limit]]
    return ", ".join(names) + f" and {len(entries) - limit} more" * (len(entries) > limit) or "nothing"


def _files(ctx: Context, typed: str) -> Iterator[Message]:
    for name, path in dict(existing_paths(ctx.settings, typed)).items():
        try:
            yield _mentioned(ctx, path, name)
        except (InferError, OSError) as error:
            ctx.notify(f"@{name} is not attached. {error}")


def existing_paths(settings: Settings, typed: str) -> Iterator[tuple[str, Path]]:
    for quoted, bare in re.findall(PATH, typed):
        for name in filter(None, (quoted, bare, bare.rstrip(CLOSING), bare.rstrip(CLOSING).removesuffix("'s"))):
            path = absolute(name, settings.home, settings.workspace)
            if os.path.isfile(path) or os.path.isdir(path):
                yield name, path
                break


def _mentioned(ctx: Context, path: Path, name: str) -> Message:
    seems_inside = Path(os.path.normpath(path)).is_relative_to(ctx.workspace)
    if seems_inside and not path.resolve().is_relative_to(ctx.workspace):
        raise InferError(f"It links out of the workspace; if you mean {path.resolve()}, mention that.")
    attachment = transcript(ctx, path, name) if is_recording(path) else attach(path, name)
    if len(text_of(attachment)) > MAX_MENTIONED:
        raise InferError("It is too long, so the model reads the parts that it needs.")
    return attachment


def _issues(ctx: Context, typed: str) -> Iterator[Message]:
    if not (numbers := list(dict.fromkeys(re.findall(ISSUE, typed)))[:MAX_ISSUES]):
        return
    from infer.host.git.github import read_issue

    failures = []
    for number in numbers:
        try:
            if text := read_issue(ctx.settings, number):
                yield user(ctx.prompts("github-issue", number=number, text=text), outside=f"GitHub issue #{number}")
        except InferError as error:
            failures.append(f"#{number} is not attached. {error}")
    if failures:
        ctx.notify(failures[0])
