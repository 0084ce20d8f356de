"""GitHub issues, through the user's own `gh`, which runs outside the sandbox."""

import json
import shutil
import subprocess
from collections.abc import Callable
from typing import Any, TypeVar

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.git import find_repository
from infer.host.sandbox.search_path import safe_environment

T = TypeVar("T")

TIMEOUT = 10
MAX_LISTED = 200
MAX_BODY = 12_000
MAX_COMMENT = 2_000
RECENT_COMMENTS = 10
NO_REMOTE = ("no git remotes", "none of the git remotes")


def read_issue(settings: Settings, number: str) -> str:
    """Its title, body and recent comments. Empty where there is no gh, or no repository on GitHub."""
    return _ask_gh(settings, ["view", number, "--json", "title,state,body,comments"], _as_text) or ""


def open_issues(settings: Settings) -> dict[str, str]:
    """The latest titles, by number. Empty if gh gives none, for whatever reason."""
    words = ["list", "--limit", str(MAX_LISTED), "--json", "number,title"]
    try:
        return _ask_gh(settings, words, lambda rows: {str(row["number"]): str(row["title"]) for row in rows}) or {}
    except InferError:
        return {}


def _ask_gh(settings: Settings, words: list[str], read: Callable[[Any], T]) -> T | None:
    env = safe_environment(settings)
    gh = shutil.which("gh", path=env["PATH"])
    if not (gh and find_repository(settings.workspace)):
        return None
    try:
        done = subprocess.run(
            [gh, "issue", *words],
            cwd=settings.workspace,
            env={**env, "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_PROMPT_DISABLED": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
            check=True,
        )
        return read(json.loads(done.stdout))
    except subprocess.CalledProcessError as failure:
        if any(sign in failure.stderr for sign in NO_REMOTE):
            return None
        reason = failure.stderr.strip().partition("\n")[0][:200] or f"exit status {failure.returncode}"
        raise InferError(f"gh failed: {reason}") from None
    except subprocess.TimeoutExpired:
        raise InferError(f"gh did not answer within {TIMEOUT} s.") from None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InferError(f"gh gave no issue: {error}") from None


def _as_text(issue: Json) -> str:
    comments = issue["comments"]
    parts = [f"{issue['title']} ({issue['state']})", _cut(issue["body"], MAX_BODY)]
    if len(comments) > RECENT_COMMENTS:
        parts.append(f"[{len(comments) - RECENT_COMMENTS} earlier comments are left out]")
    for comment in comments[-RECENT_COMMENTS:]:
        author = (comment["author"] or {}).get("login") or "a deleted account"
        parts.append(f"Comment by {author}:\n{_cut(comment['body'], MAX_COMMENT)}")
    return "\n\n".join(filter(None, parts))


def _cut(text: str, limit: int) -> str:
    return text[:limit].replace("\r\n", "\n").strip() + "\n[the rest is left out]" * (len(text) > limit)
