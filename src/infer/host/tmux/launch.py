"""Running infer in a tmux pane, which would otherwise get the server's environment and show its arguments to `ps`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from infer.core.context import Settings
from infer.host.files import make_private_folder, write_private
from infer.host.processes import module_command


@contextmanager
def private_folder(settings: Settings) -> Iterator[Path]:
    """Among infer's own files, which no confined command can reach."""
    make_private_folder(parent := settings.home / ".infer/launch")
    with TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


def launch_command(folder: Path, settings: Settings, argv: Sequence[str], cwd: Path) -> list[str]:
    """The words for tmux to run. They name a file, which the new process reads and deletes."""
    launch = {"argv": list(argv), "env": dict(settings.env), "cwd": str(cwd)}
    write_private(folder / "launch.json", json.dumps(launch))
    return module_command("infer.cli.launched", folder / "launch.json")
