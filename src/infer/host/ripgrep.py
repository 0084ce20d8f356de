"""Where ripgrep is."""

import os
import sys


def ripgrep() -> str:
    """Its wheel puts it beside the interpreter, which need not be on PATH. A user-site install puts it on PATH."""
    beside = os.path.join(os.path.dirname(sys.executable), "rg")
    return beside if os.path.exists(beside) else "rg"
