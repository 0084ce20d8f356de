"""Start a project's settings in ./.infer, or with --userspace your own in ~/.infer.

Files that exist are left as they are.
"""

import os
from pathlib import Path

from infer.cli.arguments import Arguments, refuse_words
from infer.core.errors import InferError
from infer.host.files import write_private
from infer.host.settings.layers import Settings
from infer.host.settings.load import reload
from infer.host.settings.trust import own_change

STARTERS = Path(__file__).with_name("starters")  # all comments, so that a project's hide none of the user's own
NOT_FOR_GIT = ("conversations/", "conversations.db*", "exports/", "plans/", "tmp/")


def run(arguments: Arguments, settings: Settings) -> None:
    refuse_words("init", arguments)
    personal = "userspace" in arguments.flags or settings.workspace == settings.home.resolve()
    folder = (settings.home if personal else settings.workspace) / ".infer"
    files = {str(path.relative_to(STARTERS)): path.read_text() for path in sorted(STARTERS.rglob("*.yaml"))}
    files |= {} if personal else {".gitignore": "\n".join(NOT_FOR_GIT) + "\n"}
    try:
        folder.mkdir(0o700 if personal else 0o777, exist_ok=True)
        for name, content in files.items():
            if os.path.lexists(path := folder / name):
                print(f"Kept {path}")
                continue
            path.parent.mkdir(0o700 if personal else 0o777, exist_ok=True)
            with own_change(reload(settings), path):
                write_private(path, content, 0o600 if personal else 0o666)
            print(f"Created {path}")
    except OSError as error:
        raise InferError(f"Cannot write to {folder}: {error.strerror}.") from None
