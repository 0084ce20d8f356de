"""Start a project's settings in ./.infer, or with --userspace your own in ~/.infer.

Files that exist are left as they are.
"""

import os

from infer.cli.arguments import Arguments, refuse_words
from infer.core.errors import InferError
from infer.host.files import write_private
from infer.host.settings.layers import Settings
from infer.host.settings.load import reload
from infer.host.settings.trust import own_change

CONFIG = """\
# Settings for infer. `infer config get` lists every key, and `infer config set KEY VALUE` changes one.
# After you edit a project's file by hand, run `infer trust`.
#
# agent:
#   model: fast
#   max_turns: 50
# models:
#   fast: {provider: anthropic, model: claude-haiku-4-5, api_key: "${ANTHROPIC_API_KEY}"}
# sandbox:
#   network: false
#   allow: ["gh *"]
# hooks:
#   enabled: true
#   hooks:
#     - {name: format, hook: post_session, command: gofmt -w .}
#
# Slash commands of your own go in shortcuts/NAME.yaml, beside this file:
#
# shortcuts:
#   - {name: tests, description: Run the tests, command: go, args: [test, ./...]}
"""
NOT_FOR_GIT = ("conversations/", "conversations.db*", "exports/", "plans/", "tmp/")


def run(arguments: Arguments, settings: Settings) -> None:
    refuse_words("init", arguments)
    personal = "userspace" in arguments.flags or settings.workspace == settings.home.resolve()
    folder = (settings.home if personal else settings.workspace) / ".infer"
    files = {"config.yaml": CONFIG} | ({} if personal else {".gitignore": "\n".join(NOT_FOR_GIT) + "\n"})
    try:
        folder.mkdir(0o700 if personal else 0o777, exist_ok=True)
        for name, content in files.items():
            if os.path.lexists(path := folder / name):
                print(f"Kept {path}")
                continue
            with own_change(reload(settings), path):
                write_private(path, content, 0o600 if personal else 0o666)
            print(f"Created {path}")
    except OSError as error:
        raise InferError(f"Cannot write to {folder}: {error.strerror}.") from None
