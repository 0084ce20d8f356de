"""The workflow for GitHub Actions, and infer's own release notes."""

import re
from importlib.resources import files
from pathlib import Path

from infer.app.chat import Chat
from infer.core.errors import InferError, UsageError
from infer.core.events import Question
from infer.host.git import find_repository

WORKFLOW = ".github/workflows/infer.yml"
NEXT_STEPS = """Before you commit and push it:
  gh variable set INFER_SOURCE    # where pip finds infer: git+https://HOST/OWNER/REPOSITORY@COMMIT
  gh variable set INFER_MODEL     # provider/model
  gh secret set INFER_API_KEY     # that provider's key
  In Settings > Actions > General, allow GitHub Actions to create pull requests.
Then anybody with write access can mention @infer in an issue."""


def init_action(chat: Chat, text: str) -> str:
    if text:
        raise UsageError("Type /init-github-action alone.")
    if not (repository := find_repository(chat.ctx.workspace)):
        raise InferError(f"{chat.ctx.workspace} is not in a git repository. Run `git init` first.")
    path = Path(repository.root, WORKFLOW)
    if path.resolve() != path:
        raise InferError(f"{WORKFLOW} leads through a link, which GitHub does not follow. Remove the link.")
    workflow = files("infer.app.slash").joinpath("github-workflow.yml").read_bytes()
    try:
        if path.exists() and path.read_bytes().replace(b"\r\n", b"\n") == workflow:
            return f"{WORKFLOW} is up to date. {NEXT_STEPS}"
        if path.exists() and not _may_replace(chat):
            return f"Kept {WORKFLOW} as it is."
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(workflow)
    except OSError as error:
        raise InferError(f"Cannot write {path}: {error.strerror}.") from None
    return f"Wrote {WORKFLOW}. {NEXT_STEPS}"


def _may_replace(chat: Chat) -> bool:
    options = (("Keep", "Leave the file as it is"), ("Replace", "Your changes to it are lost"))
    return chat.ctx.ask(Question(f"{WORKFLOW} exists, and differs. Replace it?", options)) == "Replace"


def release_notes(chat: Chat, text: str) -> str:
    changelog = files("infer").joinpath("CHANGELOG.md").read_text("utf-8")
    releases = {notes.split()[0].lower(): notes.strip() for notes in re.split(r"(?m)^## ", changelog)[1:]}
    version = text.lower().removeprefix("v") or next(iter(releases))
    if version not in releases:
        raise UsageError(f"There are no notes for {text}. This copy of infer has: {', '.join(releases)}.")
    return releases[version]
