"""Write .env.example, which lists every provider's key, and keep .env out of git.

Copy it to .env and fill in the keys that you have.
"""

import os
from pathlib import Path

from infer.cli.arguments import Arguments, Flag, refuse_words
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.terminal import tell
from infer.models.plugins import all_providers

FLAGS = [Flag("--overwrite", "Replace an existing .env.example.")]


def run(arguments: Arguments, settings: Settings) -> None:
    refuse_words("env", arguments)
    example = settings.workspace / ".env.example"
    if os.path.lexists(example) and "overwrite" not in arguments.flags:
        raise InferError(f"{example} exists already. Pass --overwrite to replace it.")
    names = sorted({name for provider in all_providers(settings, tell).values() for name in provider.keys})
    try:
        example.unlink(missing_ok=True)  # it could be a link to a file of the user's
        example.write_text("# Keys for infer. Fill in those that you have.\n" + "".join(f"{name}=\n" for name in names))
        print(f"Created {example}. Copy it to .env and fill in your keys.")
        _keep_out_of_git(settings.workspace / ".gitignore")
    except OSError as error:
        raise InferError(f"Cannot write {error.filename}: {error.strerror}.") from None


def _keep_out_of_git(gitignore: Path) -> None:
    if gitignore.is_symlink():  # git does not follow it either
        return
    text = gitignore.read_bytes() if gitignore.exists() else b""
    if not {b".env", b"/.env", b".env*", b"*.env"} & set(text.split()):
        with gitignore.open("ab") as file:
            file.write(b"\n.env\n" if text and not text.endswith(b"\n") else b".env\n")
        print(f"Added .env to {gitignore}.")
