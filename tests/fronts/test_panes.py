import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.errors import InferError, UsageError
from infer.core.events import Decision
from infer.host.settings.load import load
from infer.host.tmux.changes import appended
from infer.host.tmux.client import Tmux
from infer.kits.panes.shell import ExecShell
from infer.kits.panes.window import Window
from support.command import wait_until, write
from support.model import call
from support.panes import Beside

every_shell = pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])


@pytest.fixture
def pair(infer, tmux):
    beside = Beside(infer, tmux)
    yield beside
    beside.close()


@every_shell
def test_a_failing_commands_output_and_status_reach_the_model_and_the_prompt_stays(pair, model, shell):
    pane = pair.split(shell)
    pair.open()
    model.play(call("pane_run", command="sh -c 'echo broken >&2; exit 3'"))
    pair.say("try it")
    assert model.results == ["broken\n[exit status 3]"]
    pair.until(pane, "mine 3 $")
    assert pair.screen(pane).split("\n") == ["mine 0 $ sh -c 'echo broken >&2; exit 3'", "broken", "mine 3 $"]


@every_shell
def test_commands_arrive_as_they_are_written(pair, shell):
    pair.split(shell)
    pair.open()
    assert pair.run("echo Enter C-c Space é;") == "Enter C-c Space é\n[exit status 0]"
    assert pair.run("echo one\necho 'a\nb'\nfalse") == "one\na\nb\n[exit status 1]"
    assert pair.run("printf 'no end'") == "no end\n[exit status 0]"
    assert pair.run("printf '1%%\\r100%%\\n'") == "100%\n[exit status 0]"
    assert "control code" in pair.run("echo \x1b[201~")


@every_shell
def test_neither_a_pager_nor_a_password_prompt_hangs(pair, shell):
    pane = pair.split(shell)
    pair.open()
    assert pair.run("seq 120 | less").split("\n") == [*map(str, range(1, 121)), "[exit status 0]"]
    assert "waits for a password" in pair.run("python3 -c 'import getpass; print(len(getpass.getpass()))'")
    pair.tmux("send-keys", "-t", pane, "hunter2", "Enter")
    assert pair.call("pane_wait") == "7\n[exit status 0]"


@every_shell
def test_vim_is_driven_by_keys(pair, workspace, shell):
    pair.split(shell)
    pair.open()
    assert "full-screen" in pair.run("vi -u NONE -N note.txt")
    assert "not at a shell prompt" in pair.run("ls")
    assert "Enter C-c;" in pair.call("pane_keys", text="iEnter C-c;", keys=[";", "Enter"])
    pair.call("pane_paste", text="two\n  three")
    pair.call("pane_keys", keys=["Escape"])
    assert "[exit status 0]" in pair.call("pane_keys", text=":wq", keys=["Enter"])
    assert (workspace / "note.txt").read_text() == "Enter C-c;;\ntwo\n  three\n"


@every_shell
def test_what_the_user_has_half_typed_is_kept(pair, shell):
    pane = pair.split(shell)
    pair.open()
    pair.tmux("send-keys", "-t", pane, "echo kept > ")
    pair.until(pane, "kept >")
    assert "half-typed" in pair.run("echo mine")
    assert "Use pane_run" in pair.call("pane_keys", keys=["Enter"])
    pair.enter(pane, "file; cat file", "\nkept\n")


def test_a_prompt_of_any_shape_is_known_to_be_empty(pair, home):
    write(home / ".bashrc", "PS1='top\\n➜  日本 git:(main) '")
    pair.split("bash", shows="main")
    pair.open()
    assert pair.run("echo hi") == "hi\n[exit status 0]"


def test_a_closed_pane_is_reported_and_replaced(pair):
    pane = pair.split("bash")
    pair.open()
    assert f"Pane {pane} was closed" in pair.run("exit")
    assert pair.run("echo again") == "again\n[exit status 0]"


def test_a_long_command_is_left_running_and_a_question_comes_back(pair):
    pair.split("bash")
    pair.open()
    assert "Still running" in pair.run("sleep 100", timeout=0.1)
    assert "[exit status 130]" in pair.call("pane_keys", keys=["C-c"])
    assert "wait for input" in pair.run("read -n 3 -p 'Go on? ' answer; echo got $answer")
    assert "got yes" in pair.call("pane_keys", text="yes")


def test_a_nested_shell_is_hooked_by_itself_and_a_hidden_one_by_prepare(pair):
    pair.split("bash")
    ctx = pair.open()
    assert "another shell" in pair.run("zsh")
    assert pair.run("false") == "[exit status 1]"
    pair.run("python3 -c 'import pty; pty.spawn(\"fish\")'")  # like ssh, it hides the shell's terminal
    assert "Prepared fish" in ctx.use(ExecShell).prepare("fish")
    assert pair.run("echo $FISH_VERSION | count; false") == "1\n[exit status 1]"


def test_a_shell_is_hooked_once_for_all_conversations(pair):
    pane = pair.split("bash")
    for _ in range(2):
        pair.open()
        output = pair.run("history")
    assert output.count("__infer()") == 1
    pair.close()
    assert pair.tmux("display", "-pt", pane, "#{pane_pipe}") == "0\n"


def test_where_the_end_cannot_be_known_a_countdown_runs_that_can_be_skipped(pair):
    pane = pair.split("env", "PS1=$ ", "dash")
    window = pair.open(**{"pair.wait_interval": 600}).use(Window)

    def skip():
        wait_until(lambda: window.countdown.seconds_left)
        window.pause()
        pair.until(pane, "\n42")
        window.skip()

    threading.Thread(target=skip).start()
    assert "\n42\n" in pair.run("echo $((6 * 7))")


def test_only_an_idle_shell_that_is_not_a_read_pane_is_picked(pair):
    taken = [pair.split("vi", "-u", "NONE", shows="~"), pair.split("bash", "-c", "echo $; read x"), pair.split("bash")]
    window = pair.open(**{"pair.read_panes": taken[2:]}).use(Window)
    chosen = window.exec_pane().id
    assert chosen not in ["%0", *taken]
    assert {pane.id for pane in window.panes()} == {taken[2], chosen}


@pytest.mark.parametrize(
    ("settings", "error"),
    [({"pair.exec_pane": "%0"}, "chat's own"), ({"pair.exec_pane": "9"}, "not in this window")],
)
def test_a_wrong_pane_is_named(pair, settings, error):
    with pytest.raises(UsageError, match=error):
        pair.open(**settings).use(Window).exec_pane()


def test_the_pane_tools_can_be_reworded_and_switched_off(pair):
    ctx = pair.open(**{"prompts.tools.pane_run.description": "Type it.", "tools.pane_keys.enabled": False})
    described = {tool.name: tool.description for tool in ctx.tools.offered(())}
    assert (described["pane_run"], "pane_keys" in described) == ("Type it.", False)


def test_without_tmux_it_says_so(tmp_path):
    with pytest.raises(InferError, match="needs tmux"):
        Tmux(load(tmp_path, {"HOME": str(tmp_path), "PATH": str(tmp_path)}))("list-panes")


def test_after_the_first_look_only_changes_are_sent_until_a_rewind(pair, model):
    pane = pair.split("zsh")
    ctx = pair.open()

    def look():
        pair.say("look")
        return model.requests[-1].messages[-1]["content"]

    pair.enter(pane, "seq 1000 1300", "1300\n")
    first = look()
    assert all(part in first for part in ('shell="zsh"', "\n1102\n", "\n1300\n"))
    assert "\n1100\n" not in first
    assert ctx.log.outside
    before = ctx.use(Window).fingerprint()
    assert look() == "look"
    assert ctx.use(Window).fingerprint() == before
    pair.enter(pane, "seq 7 9", "\n9\n")
    assert ctx.use(Window).fingerprint() != before
    assert look().endswith('shows="new lines">\nmine 0 $ seq 7 9\n7\n8\n9\nmine 0 $\n</pane>')
    with pair.agent.holding_log():
        ctx.record(ctx.log.rewind_note(ctx.log.live_indexes()[-3]))
    assert "\n1300\n" in look()
    pair.enter(pane, "clear; echo fre''sh", "fresh")
    assert "fresh" in (cleared := look())
    assert "1300" not in cleared
    pair.tmux("kill-pane", "-t", pane)
    assert f'<pane id="{pane}" closed/>' in look()


@given(st.integers(2, 60), st.integers(1, 30), st.integers(32, 80))
def test_lines_that_scroll_in_are_found_exactly(had, more, kept):
    lines = [f"line {number}" for number in range(had + more)]
    assert appended(lines[:had][-kept:], lines[-kept:]) == lines[had:]


def test_secrets_on_screen_never_reach_the_model(pair, model, workspace):
    hidden = ["ghp_" + "a1B2" * 9, "plainwords", "s3cr3tpw", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "key-for-the-tests"]
    shown = ["invalid token: expected a name", "sorted(key=len)", "PATH=/usr/bin", "@db/app"]
    block = f"-----BEGIN PRIVATE KEY-----\n{hidden[3]}\n-----END PRIVATE KEY-----"
    lines = [hidden[0], f"x=1 DB_PASSWORD={hidden[1]}", f"postgres://me:{hidden[2]}@db/app", block, hidden[4], *shown]
    write(workspace / "screen", "\n".join(lines) + "\n")
    pair.enter(pair.split("bash"), "cat screen", "PATH")
    pair.open()
    model.play(call("pane_run", command="cat screen"), call("pane_read", pane="1"))
    pair.say("look")
    sent = model.requests[-1].raw.decode()
    assert [secret for secret in hidden if secret in sent] == []
    assert all(text in result for text in shown for result in model.results)


WHITELIST = {"pair.whitelist_patterns": [r"^ls\b"]}


@pytest.mark.parametrize(
    ("settings", "command", "verdict"),
    [
        ({}, "cat ~/.ssh/id_rsa", "asked"),
        ({"agent.mode": "auto", "tools.bash.mode.all.allow": ["env"]}, "env", "asked"),
        (WHITELIST, "ls -l | head", "ran"),
        (WHITELIST, "ls; touch x", "asked"),
        (WHITELIST, "ls $(touch x)", "asked"),
        (WHITELIST, "ls > x", "asked"),
        (WHITELIST, "ls !!", "asked"),
        (WHITELIST | {"pair.blacklist_patterns": ["-l"]}, "ls -l", "asked"),
        ({"pair.exec_confirm": False}, "touch x", "ran"),
        ({"agent.mode": "yolo"}, "touch x", "ran"),
        ({"agent.mode": "yolo", "tools.bash.mode.all.deny": ["touch *"]}, "touch x", "denied"),
        (WHITELIST | {"agent.mode": "plan"}, "ls", "denied"),
    ],
)
def test_what_is_confirmed(pair, settings, command, verdict):
    pair.open(**settings)
    pair.front.decision = Decision(False)
    result = pair.run(command)
    assert verdict == ("asked" if pair.front.asked else "ran" if "[exit status" in result else "denied")


def test_a_command_is_shown_with_its_risk_and_can_be_edited(pair):
    pair.open()
    pair.front.decision = Decision(True, arguments={"command": "echo gentler"})
    assert pair.run("rm -rf build").endswith("gentler\n[exit status 0]")
    assert (pair.front.asked[0].preview, pair.front.asked[0].risk) == ("rm -rf build", "danger")


def test_keys_are_confirmed_in_auto_mode_unless_that_is_switched_off(pair, infer):
    infer.configure({"paste_multiline_confirm": False})
    pair.open(**{"agent.mode": "auto"})
    pair.call("pane_keys", keys=["C-l"])
    pair.call("pane_paste", text="words")
    assert "is no key" in pair.call("pane_keys", keys=["hello"])
    assert [approval.preview for approval in pair.front.asked] == ["keys: C-l"]


@every_shell
def test_the_hook_is_not_left_in_the_scrollback(pair, shell):
    pane = pair.split(shell)
    pair.open()
    pair.run("true")
    assert "__infer" not in pair.tmux("capture-pane", "-pJ", "-S", "-", "-t", pane)
