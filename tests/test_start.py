"""What is imported before the first request decides how fast infer starts. Think twice before adding to it."""

import subprocess
import sys

import pytest

from support.model import Http

# What these import in turn differs between Python versions, so the test asks the interpreter.
OUTSIDE = "collections.abc contextlib datetime importlib.machinery typing encodings.utf_8_sig fcntl "
OUTSIDE += "gc importlib json pathlib select signal threading urllib.parse zlib"
RECORD = "class Record(typing.NamedTuple): field: int"  # from 3.14, typing imports more once it reads an annotation
OURS = {
    "app": "agent conversation extensions kits model profiles rules subagents system_prompt typed",
    "app.conversation": "",
    "app.model": "",
    "app.system_prompt": "",
    "app.typed": "prefixes",
    "cli": "arguments commands flags main start",
    "cli.commands": "pipe",
    "core": "cancel context errors events folds kits log loop messages model rules schema tokens tools usage version",
    "fronts": "lines pipe",
    "host": "conversations files git http meter plugins prompts secrets settings spending terminal users",
    "host.files": "attachments",
    "host.git": "",
    "host.http": "libcurl",
    "host.terminal": "",
    "host.users": "personal",
    "kits": "shell",
    "models": "catalog choose cost endpoint history providers remote wire",
    "rules": "checkpoint compaction budget permission repeats secrets steps thinking written_calls",
}


def imported(lines):
    return {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")} - {"imported package"}


@pytest.mark.parametrize("configured", [False, True], ids=["bare", "with settings files"])
def test_only_these_modules_are_imported_before_the_first_request(infer, model, tmp_path, configured):
    if configured:
        infer.configure("agent:\n  max_turns: 5\n")
        (infer.workspace / ".env").write_text("SOME_KEY=0123456789abcdef\n")
        infer("this run fills the caches")
        infer("and this one does if the files were too fresh")
    trace, seen = tmp_path / "imports", set()
    model.play(lambda request: seen.update(imported(trace.read_text().splitlines())) or Http("{}", 400))
    with trace.open("w") as stderr, infer.start("hi", env={"PYTHONPROFILEIMPORTTIME": "1"}, stderr=stderr) as process:
        process.wait(30)
    baseline = [sys.executable, "-X", "importtime", "-c", f"import {', '.join(OUTSIDE.split())}\n{RECORD}"]
    allowed = imported(subprocess.run(baseline, env=infer.env, capture_output=True, text=True).stderr.splitlines())
    ours = {name for name in seen if name.split(".")[0] == "infer"}
    assert "infer.host.http.libcurl" in seen
    assert seen - ours - allowed == set()
    parts = {name.removeprefix("infer.").rpartition(".")[::2] for name in ours}
    assert [(within, name) for within, name in parts if within in OURS and name not in OURS[within].split()] == []
