import subprocess
from contextlib import closing

import pexpect
import pytest

from support.command import EXECUTABLE, wait_until, write
from support.model import call
from support.pair import QUIET, beside, enter, inside, open_shell, screen


@pytest.fixture
def window(infer, tmux):
    infer.configure(QUIET)
    open_shell(tmux)
    enter(tmux, "echo disk-$((6*7))-is-full", "%0")
    tmux.until("disk-42-is-full")
    return tmux


def test_without_tmux_it_says_so(infer, tmp_path):
    assert "needs tmux" in infer("pair", env={"PATH": str(tmp_path)}, status=1).stderr


def test_outside_tmux_panes_cannot_be_named_and_a_terminal_is_needed(infer, tmux):
    assert "inside tmux" in infer("pair", "--exec-pane", "%1", status=2).stderr
    assert "needs a terminal" in infer("pair", status=2).stderr


@pytest.mark.parametrize("flag", ["--exec-pane", "--read-panes"])
def test_a_pane_that_is_not_there_is_refused_at_the_start(infer, window, flag):
    assert "Pane %9" in infer("pair", flag, "%9", env=inside(window), status=2).stderr


def test_outside_tmux_it_starts_a_session_with_its_arguments_and_environment(infer, tmux, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    (sockets := folder / f"tmux-{folder.stat().st_uid}").mkdir(0o700)
    tmux.socket = str(sockets / "default")
    tmux("new-session", "-d")  # a server that has other variables
    infer.configure(QUIET)
    write(infer.workspace / "my task.md", "The task.")
    env = {"TMUX_TMPDIR": str(folder), "INFER_MODEL": "from-this-shell"}
    terminal = infer.on_terminal("pair", "-k", "the-secret", "-f", "my task.md", "it's $HOME; `x` #{y};", env=env)
    terminal.expect("done")
    assert model.requests[0].body["model"] == "from-this-shell"
    assert model.requests[0].headers["Authorization"] == "Bearer the-secret"
    assert "The task.\n\nit's $HOME; `x` #{y};" in "".join(each["content"] for each in model.requests[0].messages)
    assert "secret" not in tmux("list-panes", "-a", "-F", "#{pane_start_command}")
    assert not list(infer.home.glob(".infer/launch/*/*"))
    terminal.close()


def test_the_model_sees_the_other_pane_and_a_later_chat_continues(infer, window, model):
    infer("pair", "what is wrong", env=inside(window))
    assert b"disk-42-is-full" in model.requests[0].raw
    assert "pane_run" in model.requests[0].tool_names
    infer("pair", "-c", "and now", env=inside(window))
    assert b"what is wrong" in model.requests[1].raw


def test_it_works_from_a_popup(infer, window, model):
    attach = ["-S", window.socket, "attach"]
    client = pexpect.spawn("tmux", attach, env=infer.env | {"TERM": "xterm"}, dimensions=(50, 160), timeout=20)
    client.expect("ready>")
    popup = ["tmux", "-S", window.socket, "display-popup", "-E", "-d", infer.workspace, f"{EXECUTABLE} pair why"]
    with subprocess.Popen(popup, env=infer.env) as opener:
        try:
            client.expect("done")
        finally:
            client.close()
            opener.kill()
    assert b"disk-42-is-full" in model.requests[0].raw


def test_info_lists_the_panes_and_reset_clears_them_and_the_conversation(window, model):
    beside(window, "pair", "--exec-pane", "%0", "first words")
    window.until("All done.")
    enter(window, "/info")
    wait_until(lambda: ["%0", "exec", "bash"] in [line.split()[:3] for line in window.text.splitlines()])
    enter(window, "/system Be a pirate.")
    window.until("is replaced")
    enter(window, "/reset")
    window.until("cleared %0")
    wait_until(lambda: screen(window, "%0").split() == ["ready>"])
    enter(window, "again")
    wait_until(lambda: len(model.requests) == 2)
    assert b"first words" not in model.requests[1].raw
    assert b"pirate" in model.requests[1].raw


def test_space_pauses_the_countdown_and_enter_skips_it(infer, window, model):
    infer.configure(QUIET | {"pair": {"wait_interval": 600}})
    enter(window, "PS1='odd$ ' sh", "%0")
    window.until("\nodd")
    model.play(call("pane_run", command="sleep 600"))
    beside(window, "pair", "--yolo", "--exec-pane", "%0", "go")
    window.until("Space pauses")
    window.keys("Space")
    window.until("Paused")
    window.keys("Enter")
    window.until("All done.")
    assert len(model.results) == 1


@pytest.mark.parametrize("front", [{}, {"TERM": "dumb"}], ids=["screen", "lines"])
@pytest.mark.parametrize(
    ("typing", "arrives"),
    [
        (call("pane_keys", text="  old ", keys=["Space"]), "  new \n"),
        (call("pane_paste", text="  old\n\n"), "  new\n\n"),
    ],
    ids=["keys", "paste"],
)
def test_keys_and_pastes_are_edited_before_approval_and_keep_their_blanks(infer, window, model, front, typing, arrives):
    enter(window, "cat > typed", "%0")
    wait_until((typed := infer.workspace / "typed").exists)
    model.play(typing)
    env = inside(window) | front | {"EDITOR": "sed -i -e s/old/new/ -e s/Space/Enter/"}
    with closing(infer.on_terminal("pair", "--exec-pane", "%0", "go", env=env)) as chat:
        steps = [("dit: ", "e\r"), ("dit: ", "y\r")] if front else [(" edit", "e"), ("review it", "\a"), (" yes", "y")]
        for shown, key in steps:
            chat.expect(shown)
            chat.send(key)
        chat.expect("done")
    assert typed.read_text() == arrives


def test_a_call_of_keys_is_shown_with_its_keys(infer, window, model):
    model.play(call("pane_keys", keys=["C-l"]))
    assert "pane_keys C-l" in infer("pair", "--yolo", "go", env=inside(window)).stderr
