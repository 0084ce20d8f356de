"""GitHub issues, through the user's own `gh`, which runs outside the sandbox."""

import json
import shutil
import subprocess

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.git import find_repository

TIMEOUT = 10
MAX_BODY = 12_000
MAX_COMMENT = 2_000
RECENT_COMMENTS = 10
NO_REMOTE = ("no git remotes", "none of the git remotes")


def read_issue(settings: Settings, number: str) -> str:
    """Its title, body and recent comments. Empty where there is no gh, or no repository on GitHub."""
    gh = shutil.which("gh", path=settings.env.get("PATH", ""))
    if not (gh and find_repository(settings.workspace)):
        return ""
    try:
        done = subprocess.run(
            [gh, "issue", "view", number, "--json", "title,state,body,comments"],
            cwd=settings.workspace,
            env={**settings.env, "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_PROMPT_DISABLED": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
            check=True,
        )
        return _as_text(json.loads(done.stdout))
    except subprocess.CalledProcessError as failure:
        if any(sign in failure.stderr for sign in NO_REMOTE):
            return ""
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
