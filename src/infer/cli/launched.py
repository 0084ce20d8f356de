"""What a pane runs for host.tmux.launch: infer, with the arguments and the environment that were left for it."""

import json
import os
import sys
from pathlib import Path

from infer.cli.main import main

OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES")


def take_over(file: Path) -> None:
    launch = json.loads(file.read_text())
    file.unlink()
    env = {name: value for name, value in launch["env"].items() if name not in OF_THE_PANE}
    env |= {name: value for name, value in os.environ.items() if name in OF_THE_PANE}
    os.environ.clear()
    os.environ.update(env)
    os.chdir(launch["cwd"])
    sys.argv[1:] = launch["argv"]


if __name__ == "__main__":
    take_over(Path(sys.argv[1]))
    main()
