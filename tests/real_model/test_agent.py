"""The default model as a coding agent."""

import subprocess
import sys

import pytest

from support.command import write

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(1800)]

BUGGY = b"def add(a, b):\n    return a - b\n"


def test_it_fixes_a_one_line_bug_and_undo_restores_it(infer, local_model, workspace):
    source = write(workspace / "calc.py", BUGGY)
    write(workspace / "test_calc.py", "from calc import add\n\nassert add(2, 3) == 5\n")
    subprocess.run(["git", "init", "-q"], cwd=workspace, env=infer.env, check=True)
    task = "The function add in calc.py gives wrong results. Read the file and fix the bug."
    done = infer("agent", "-n", 8, task, status=None, timeout=1500)
    assert subprocess.run([sys.executable, "-B", "test_calc.py"], cwd=workspace).returncode == 0, done.stdout
    infer("undo")
    assert source.read_bytes() == BUGGY
