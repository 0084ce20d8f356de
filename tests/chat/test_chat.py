"""The full-screen chat: the transcript, interrupting and steering, and the terminal."""

import json
import os
import re
import signal
import time
from types import SimpleNamespace

import pexpect
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.fronts.chat.markdown import pieces
from support.command import wait_until, write
from support.model import Broken, Http, Reply, bash, call, delta, sse

AUTO = {"agent.mode": "auto"}


async def test_a_reply_is_drawn_as_markdown_or_as_written(chat, model):
    model.play("# Title\n\nUse **List<T>**, see [the docs](https://example.com).\n\n```python\nx = 1\n```")
    async with chat() as screen:
        await screen.enter("hi")
        await screen.until("Use List<T>, see the docs (https://example.com).")
        assert "```" not in screen.text
        await screen.press("ctrl+r")
        await screen.until("```python")


async def test_replies_are_drawn_though_the_screen_keeps_losing_the_processor(chat, monkeypatch):
    def late_clock():
        time.sleep(0.002)
        return time.monotonic()

    monkeypatch.setattr("textual.timer._time", SimpleNamespace(get_time=late_clock))
    async with chat() as screen:
        await screen.enter("hi")
        await screen.until("All done.")
        assert "hi" in screen.text


async def test_calls_and_thinking_fold(chat, model):
    thinking = Http(sse(delta(reasoning_content="first thought " + "and more " * 20), delta("stop", content="Over.")))
    model.play(bash("seq 101 112"), thinking)
    async with chat(size=(80, 40), **AUTO) as screen:
        await screen.enter("go")
        await screen.until("Over.")
        assert ("8 more lines" in screen.text, "111" in screen.text, "first thought" in screen.text) == (
            True,
            False,
            False,
        )
        await screen.press("ctrl+o", "ctrl+k")
        await screen.until(lambda: "111" in screen.text and "first thought" in screen.text)
        await screen.pilot.click(offset=(5, screen.text.split("\n").index("   111")))
        await screen.until("8 more lines")


async def test_the_todo_list_shows_while_something_is_open(chat, model):
    plans = [call("todo", todos=[{"content": "Mend it", "status": status}]) for status in ("pending", "completed")]
    model.play(plans[0], "Planned.", plans[1], "Finished.")
    async with chat() as screen:
        await screen.enter("plan")
        await screen.until("○ Mend it")
        await screen.idle()
        await screen.enter("do")
        await screen.until(lambda: "Finished." in screen.text and "Mend it" not in screen.text)


async def test_a_retried_reply_stands_once(chat, model):
    model.play(Broken(Reply("The answer is here."), 3), "The answer is here.")
    async with chat(**{"client.retry.initial_backoff_sec": 0}) as screen:
        await screen.enter("hi")
        await screen.until("The answer is here.")
        assert screen.text.count("The answer") == 1


async def test_escape_interrupts_and_gives_back_what_was_not_read(chat, model):
    model.play(Broken(Reply("Half a reply"), stall=True))
    async with chat() as screen:
        await screen.enter("hi")
        await screen.until("Half a rep")
        await screen.enter("and also")
        await screen.until(lambda: screen.main.chat.ctx.inbox)
        await screen.press("escape")
        await screen.until("Interrupted.")
        assert screen.main.composer.text == "and also"
    assert model.hung_up.wait(10)


async def test_typing_while_it_works_steers_it(chat, model, workspace):
    model.play(bash("until [ -e go ]; do sleep 0.01; done"), "Steered.")
    async with chat(**AUTO) as screen:
        await screen.enter("work")
        await screen.until("until [")
        await screen.enter("use tabs")
        await screen.until(lambda: screen.main.chat.ctx.inbox)
        (workspace / "go").touch()
        await screen.until("Steered.")
    assert model.requests[1].messages[-1] == {"role": "user", "content": "use tabs"}


async def test_shift_tab_goes_round_the_modes(chat):
    async with chat() as screen:
        modes = []
        for _ in range(3):
            await screen.press("shift+tab")
            modes.append(screen.main.chat.ctx.mode)
    assert modes == ["plan", "auto", "standard"]


async def test_a_long_conversation_is_drawn_as_far_as_one_scrolls(chat, workspace):
    entries = [{"role": "user", "content": f"message {number}."} for number in range(120)]
    write(workspace / "s.jsonl", "\n".join(map(json.dumps, entries)))
    async with chat(session="s.jsonl") as screen:
        await screen.until("message 119.")
        assert len(screen.main.transcript.blocks) < 60
        seen = screen.text
        while "Shift+Tab" not in screen.text:
            await screen.press("pageup")
            seen += screen.text
        assert all(f"message {number}." in seen for number in range(120))


@given(st.lists(st.sampled_from(["text", "", "```", "```py", "- item", "  more", "````"]), max_size=40))
def test_the_pieces_of_a_growing_reply_stay_the_same(lines):
    shorter, longer = (list(pieces("\n".join(each))) for each in (lines[:-1], lines))
    assert longer[: len(shorter) - 1] == shorter[:-1]
    assert sum(piece.source.count("text") for piece in longer) == lines.count("text")


def test_the_first_message_may_be_a_command(model, tmux):
    tmux.start("chat", "/mode plan")
    tmux.until("Mode: plan")
    assert not model.requests


def test_a_conversation_goes_from_the_pipe_to_the_chat_and_back(infer, model, tmux):
    model.play("From the pipe.", "From the chat.")
    infer.env["INFER_CONVERSATION_TITLE_GENERATION_ENABLED"] = "false"
    infer("one")
    tmux.start("-c", then="echo left $?; sleep 600")
    tmux.until("From the pipe.")
    tmux.keys("two", "Enter")
    tmux.until("From the chat.")
    infer("-c", "three")
    tmux.keys("/exit", "Enter")
    tmux.until("left 0")
    said = [message["content"] for message in model.requests[-1].messages[1:]]
    assert said == ["one", "From the pipe.", "two", "From the chat.", "three"]


def test_control_codes_do_nothing(model, tmux):
    title = "\x1b]2;taken\x07"
    model.play(bash(r"printf '\033]2;taken\a\033[2J'"), f"{title}[bold]&#27;[2J The end.")
    tmux.start("--mode", "auto", "chat", f"go {title}")
    tmux.until("The end.")
    assert "[bold]" in tmux.text
    assert "taken" not in tmux("display", "-p", "#{pane_title}")


@pytest.mark.parametrize("ending", ["C-c", signal.SIGTERM, signal.SIGINT])
def test_the_terminal_is_restored_however_it_ends(model, tmux, workspace, ending):
    model.play(bash("touch started; sleep 600"))
    tmux.start("--mode", "auto", "chat", "go", then="stty -a; echo left; sleep 600")
    wait_until((workspace / "started").exists)
    if ending == "C-c":
        tmux.keys("C-c", "C-c")
    else:
        shell = tmux("display", "-p", "#{pane_pid}").strip()
        with open(f"/proc/{shell}/task/{shell}/children") as children:
            os.kill(int(children.read()), ending)
    tmux.until("left")
    assert tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}").split() == ["0", "0", "1"]
    assert " icanon" in tmux.text
    assert "Traceback" not in tmux.text


def test_a_dumb_terminal_gets_the_line_chat(infer):
    terminal = infer.on_terminal("chat", env={"TERM": "dumb"})
    terminal.expect("infer repl")
    terminal.expect(">")
    terminal.sendline("/exit")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


async def test_a_command_run_by_hand_is_shown_again_after_a_resume(chat):
    async with chat() as screen:
        await screen.enter("!echo $((6 * 7))th")
        await screen.until("42th")
        conversation = screen.main.chat.ctx.conversation
    async with chat(resume=conversation) as screen:
        await screen.until("!echo $((6 * 7))th")
        assert screen.text.count("42th") == 1


def test_what_is_typed_before_the_screen_is_up_becomes_the_draft(infer):
    terminal = infer.on_terminal("chat")
    terminal.delaybeforesend = None
    terminal.expect("›")
    terminal.send("earlx\x7fy bird")
    terminal.expect("\x1b\\[\\?1049h")
    assert terminal.expect(["early bird", pexpect.EOF]) == 0
    terminal.close()


async def test_help_lists_the_panels_too_and_fits_a_small_terminal(chat):
    async with chat(size=(80, 80)) as screen:
        await screen.enter("/help")
        await screen.until("/nothink")
        listed = screen.text[screen.text.index("   /agents") : screen.text.index("/help NAME")].strip().split("\n")
        assert {"/diff", "/explorer", "/tasks", "/theme", "/keys"} <= {line.split()[0] for line in listed}
        assert all(line.lstrip().startswith("/") for line in listed)
        await screen.enter("/diff now")
        await screen.until("Type /diff alone.")


def test_the_mouse_selects_what_it_is_dragged_over_and_the_text_stays_legible(model, tmux):
    model.play("Before.\n\n```python\ndef one():\n    return 1 + 0\n```")
    tmux.start("chat", "hi")
    tmux("set", "-g", "set-clipboard", "on")
    tmux.until("return 1")
    top = next(y for y, line in enumerate(tmux.text.split("\n"), 1) if "def one" in line)
    for report in (f"0;2;{top}M", f"32;16;{top + 1}M", f"0;16;{top + 1}m"):
        tmux.keys("-l", f"\x1b[<{report}")
    painted = wait_until(lambda: re.search(r".*def one.*", tmux("capture-pane", "-p", "-e")))[0]
    assert not set(re.findall(r"38;([\d;]+)m", painted)) & set(re.findall(r"48;([\d;]+)m", painted))
    tmux.keys("C-c")
    assert wait_until(lambda: tmux("show-buffer")) == "def one():\n    return 1"


async def test_a_command_typed_in_mid_turn_says_that_it_waits(chat, model):
    model.play(Broken(Reply("Half a reply"), stall=True))
    async with chat() as screen:
        await screen.enter("hi")
        await screen.until("Half a rep")
        await screen.enter("/rename Later")
        await screen.until("When this ends: /rename Later")
        await screen.press("escape")
        await screen.idle()
        assert screen.text.count("Later") == 2


def test_leaving_says_how_to_go_on(infer, model, tmux):
    tmux.start("chat", "remember me")
    tmux.until("All done.")
    tmux.keys("C-d")
    tmux.until("To go on: infer chat --session-id ")
    infer("repl", *tmux.text.split()[-2:], stdin="again\n")
    assert any(b"remember me" in seen.raw and b"again" in seen.raw for seen in model.requests)
