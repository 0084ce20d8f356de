"""The default model beside the user in tmux."""

import pytest

from support.command import write
from support.pair import enter, inside, open_shell

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(900)]


def test_it_explains_an_error_that_only_another_pane_shows(infer, local_model, tmux):
    program = write(infer.workspace / "app.py", "import quokkalib\n")
    open_shell(tmux)
    enter(tmux, "python3 app.py", "%0")
    tmux.until("ModuleNotFoundError")
    program.unlink()
    env = inside(tmux) | {"INFER_TOOLS_ENABLED": "false", "INFER_AGENT_MAX_TOKENS": "80"}
    answer = infer("pair", "Why did my program fail?", env=env, timeout=800).stdout.lower()
    assert "quokkalib" in answer
    assert any(word in answer for word in ("install", "missing", "not found", "find")), answer
