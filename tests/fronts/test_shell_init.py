import shutil
from pathlib import Path

import pytest

from infer.cli.commands.shell_init import command_in
from support.command import EXECUTABLE, need, wait_until, write
from support.model import Http

STARTUP = {
    "bash": (".bashrc", 'PS1="ready> "; eval "$(infer shell-init bash)"'),
    "zsh": (".zshrc", 'PS1="ready> "; eval "$(infer shell-init zsh)"'),
    "fish": (".config/fish/config.fish", "function fish_prompt; echo 'ready> '; end; infer shell-init fish | source"),
}


@pytest.fixture(params=STARTUP)
def shell(request, infer, tmux):
    need(shutil.which(request.param), f"{request.param} is not installed")
    file, line = STARTUP[request.param]
    write(infer.home / file, line + "\n")
    (infer.home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish reads every manual page
    infer.env["PATH"] += f":{Path(EXECUTABLE).parent}"
    tmux("new-session", "-d", "-x", 120, "-c", infer.workspace, request.param, "-i")
    tmux.until("ready>")
    return tmux


def last_line(shell):
    return shell.text.strip().splitlines()[-1]


def test_tab_completes_commands_flags_values_and_files(shell, infer):
    write(infer.workspace / "notes.txt", "")
    shell.keys("infer und", "Tab", "--yol", "Tab", "--mode pl", "Tab", "-f not", "Tab", "last")
    shell.until("last")
    assert last_line(shell) == "ready> infer undo --yolo --mode plan -f notes.txt last"


def test_the_key_leaves_a_command_to_run_and_a_failure_leaves_the_words(shell, infer, model):
    model.play(Http('{"error": {"message": "no such model"}}', 400), "```sh\ntouch 'made it'\r\x07\n```")
    shell.keys("make a file; it's $HOME", "C-g")
    shell.until("no such model")
    wait_until(lambda: last_line(shell) == "ready> make a file; it's $HOME")
    shell.keys("C-g")
    wait_until(lambda: last_line(shell) == "ready> touch 'made it'")
    assert [(each.messages[-1]["content"], each.tool_names) for each in model.requests] == [
        ("make a file; it's $HOME", [])
    ] * 2
    assert not (infer.workspace / "made it").exists()
    shell.keys("Enter")
    wait_until((infer.workspace / "made it").exists)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("config\nun", "unset"), ("-m\nx\ncost\n--da", "--days"), ("config\nset\nagent.max_tu", "agent.max_turns")],
)
def test_completion_knows_verbs_own_flags_and_settings(infer, typed, offered):
    assert infer("shell-init", "bash", "--complete", stdin=typed).stdout.split("\t")[0] == offered


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("keybindings", "list validate set enable disable reset"),
        ("conversations", "list show search rename fork rewind delete copy"),
        ("undo", "redo list show skip"),
        ("config profile", "list show add edit rm"),
        ("import", "tmuxai ai-webfetch cliagent inference-gateway"),
        ("shell-init", "bash zsh fish"),
        ("news", ""),
    ],
)
def test_completion_offers_every_verb_and_nothing_else(infer, typed, offered):
    lines = "".join(f"{word}\n" for word in [*typed.split(), ""])
    assert infer("shell-init", "bash", "--complete", stdin=lines).stdout.split() == offered.split()


@pytest.mark.parametrize(
    "reply", ["`ls -l`", "$ ls -l", "Try:\n```bash\nls -l\n```\nDone", "```ls -l```", "ls\u202e -l"]
)
def test_only_the_command_is_kept(reply):
    assert command_in(reply) == "ls -l"


def test_an_unknown_shell_is_wrong_usage(infer):
    assert "bash|zsh|fish" in infer("shell-init", "csh", status=2).stderr
