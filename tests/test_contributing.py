"""The worked examples of CONTRIBUTING.md, applied to a copy of the repository."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.command import write
from support.manual import PAGES, ROOT

USE_THE_COPY = """
@pytest.fixture(autouse=True)
def _the_copy(infer, request):
    infer.env["PYTHONPATH"] = str(request.config.rootpath / "src")
"""


def apply(block, copy):
    """A block is a new file, or the last row of a table."""
    heading, _, text = block.text.partition("\n")
    path = copy / block.file
    if table := re.search(r"a row of (\w+)", heading):
        source = path.read_text()
        end = re.search(rf"(?ms)^{table[1]}\b.*?^(?=[]}}])", source).end()
        path.write_text(f"{source[:end]}    {text}{source[end:]}")
    else:
        assert not path.exists()
        write(path, text)


def test_a_tool_a_provider_and_a_slash_command_are_added_as_the_page_says(tmp_path, home):
    copy = tmp_path / "copy"
    for folder in ("src", "docs", "scripts", "tests/support"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    write(copy / "tests/conftest.py", (ROOT / "tests/conftest.py").read_text() + USE_THE_COPY)
    blocks = PAGES[ROOT / "CONTRIBUTING.md"].blocks("python")
    for block in blocks:
        apply(block, copy)

    def run(*command):
        env = {"HOME": str(home), "PYTHONPATH": str(copy / "src")}
        done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "3 passed" in run(sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'runs'}")
    run(Path(sys.executable).with_name("ruff"), "check", *(block.file for block in blocks))
    run(sys.executable, "scripts/reference.py")
    for page, name in {"tools": "count_words", "models": "ACME_API_KEY", "chat": "/pwd"}.items():
        assert f"`{name}`" in (copy / f"docs/{page}.md").read_text()
