import re
import signal
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.fronts.chat.questions import NOTICE_SECONDS
from infer.kits.desktop.frame import Frame
from support.command import EXECUTABLE, wait_until, write
from support.desktop import Openbox, Sway, Xvfb, opened, pictures
from support.model import Reply, bash, call

LOOK = call("get_latest_screenshot")
MOVE = call("mouse_move", x=300, y=300)
ALLOWED = ("--allow-tool", "desktop")
QUESTION = "use your mouse and keyboard"
WITH_FRAMES_TOO = pytest.mark.parametrize("screen", [Xvfb, Openbox, Sway], indirect=True)
LONG = "ABCDEFGHIJ" * 100


@pytest.fixture(params=[Xvfb, Sway])
def screen(request, infer):
    with opened(request.param, infer) as screen:
        yield screen


@pytest.fixture
def x11(infer):
    with opened(Xvfb, infer) as screen:
        yield screen


def typing(text):
    return call("keyboard_type", text=text)


def pressing(combo):
    return call("keyboard_type", key_combo=combo)


def test_it_is_off_by_default(infer, model):
    model.play(LOOK)
    infer("--yolo", "look")
    assert "There is no tool" in model.results[0]


def test_a_window_gets_clicks_text_and_keys_and_the_screenshot_shows_it(screen, infer, model):
    received = screen.recorder()
    text = "--help $(id) 'éÉЖ✓\" green"
    click, scroll = call("mouse_click", x=400, y=200), call("mouse_scroll", clicks=1)
    model.play(LOOK, click, scroll, typing(text + "\r\n"), pressing("Ctrl+A"), pressing("up"), LOOK)
    infer(*ALLOWED, "go")
    assert model.results[1:-1] == ["Clicked.", "Scrolled.", "Typed.", "Pressed.", "Pressed."]
    assert received().endswith(f"{text}\r\x01\x1b[A")
    scale = 2.5 if isinstance(screen, Sway) else 1.25
    place = re.search(r"<0;(\d+);(\d+)M", received()).groups()
    assert list(map(int, place)) == pytest.approx([400 * scale, 200 * scale], abs=3)
    assert "<65;" in received()
    before, after = pictures(model.requests[-1])
    assert after.size == (1024, 640)
    assert before.getpixel((500, 400)) != after.getpixel((500, 400)) == pytest.approx((0, 192, 0), abs=8)


@WITH_FRAMES_TOO
def test_the_focus_is_read_and_moved(screen, infer, model):
    first, second = screen.recorder("first"), screen.recorder("second")
    activations = [call("activate_app", bundle_id=name) for name in (".*", "x] exit; [", "First")]
    model.play(*activations, call("get_focused_app"), typing("hi"))
    infer(*ALLOWED, "go")
    assert all("No running application" in result for result in model.results[:2])
    assert model.results[3] == "first: Notes"
    assert (wait_until(first), second()) == ("hi", "")


@WITH_FRAMES_TOO
@pytest.mark.parametrize("in_tmux", [False, True])
def test_the_agent_cannot_type_or_click_into_its_own_terminal(screen, infer, model, tmux, in_tmux):
    attempts = [call("mouse_click", x=300, y=300), typing("y\n"), pressing("enter")]
    model.play(lambda _: wait_until((screen.folder / "shown").exists) and MOVE, *attempts)
    if in_tmux:
        tmux.start(*ALLOWED, "go")
        screen.terminal("own", "tmux", "-S", tmux.socket, "attach")
        wait_until(lambda: tmux("list-clients"))
    else:
        screen.terminal("own", EXECUTABLE, *ALLOWED, "go")
    (screen.folder / "shown").touch()
    wait_until(lambda: len(model.requests) == 5)
    assert all("infer itself runs in that application" in result for result in model.results[1:])


@pytest.mark.parametrize("way", ["ctrl-c", "command"])
def test_a_stop_ends_the_typing_and_leaves_no_key_down(screen, infer, model, way):
    received = screen.recorder()
    model.play(MOVE, typing(LONG))
    with infer.start("--yolo", "go") as process:
        wait_until(received)
        process.send_signal(signal.SIGINT) if way == "ctrl-c" else infer("desktop", "stop")
        assert process.wait(10) == 130
    infer("tools", "execute", "keyboard_type", '{"text": "z"}')
    wait_until(lambda: received().endswith("z"))
    assert LONG[:500].startswith(received()[:-1])


def test_the_pointer_in_a_corner_stops_it(x11, infer, model):
    received = x11.recorder()
    model.play(call("mouse_move", x=0, y=0), typing(LONG))
    with infer.start("--yolo", "go") as process:
        wait_until(received)
        x11.output("xdotool", "mousemove", "1279", "799")
        assert process.wait(10) == 130
        assert b"the pointer is in a corner" in process.stderr.read()


def test_escape_in_the_chat_ends_the_typing_and_the_grant(x11, model, tmux):
    received = x11.recorder()
    model.play(typing(LONG), MOVE)
    tmux.start("chat")
    tmux.until("scripted")
    tmux.keys("go", "Enter")
    tmux.until("see your screen")
    tmux.until("y yes")
    time.sleep(2 * NOTICE_SECONDS)  # the panel ignores keys until it can have been read
    tmux.keys("y")
    wait_until(received)
    tmux.keys("Escape")
    tmux.until("nterrupted")
    tmux.keys("again", "Enter")
    tmux.until("see your screen")
    assert len(received()) < len(LONG)


def test_one_yes_holds_across_screenshots_and_turns_until_a_stop(x11, infer, model):
    model.play(LOOK, MOVE, "first done", LOOK, MOVE, "second done", MOVE, "third done")
    terminal = infer.on_terminal("repl")
    terminal.sendline("go")
    terminal.expect(QUESTION)
    terminal.sendline("y")
    terminal.expect("first done")
    terminal.sendline("more")
    assert terminal.expect(["second done", r"\[y\]es"]) == 0
    infer("desktop", "stop")
    terminal.sendline("again")
    terminal.expect(QUESTION)
    terminal.sendline("n")
    terminal.expect("third done")
    terminal.close()
    assert model.results.count("Moved.") == 2


def test_auto_mode_a_resumed_log_and_a_tool_run_by_hand_grant_nothing(x11, infer, model):
    model.play(LOOK)
    infer(*ALLOWED, "-S", "log.jsonl", "go")
    model.play(LOOK)
    assert "--allow-tool desktop" in infer("-S", "log.jsonl", "again", status=3).stderr
    model.play(MOVE)
    infer("repl", stdin="!!get_focused_app()\ngo\n", status=None)
    assert "--allow-tool desktop" in model.results[0]


def test_plan_mode_only_looks(x11, infer, model):
    model.play(LOOK, MOVE)
    infer(*ALLOWED, "--plan", "go", status=None)
    assert pictures(model.requests[-1])
    assert "plan mode changes nothing" in model.results[1]


def test_a_subagent_does_not_get_the_desktop(x11, infer, model):
    model.play(call("agent", description="move the pointer"), MOVE)
    infer("agent", "--yolo", "go")
    assert any(b"Only the main conversation" in request.raw for request in model.requests)


def test_a_screenshot_is_outside_text(x11, infer, model):
    model.play(LOOK, call("web_fetch", url=f"{model.url}/models"))
    assert "outside text (get_latest_screenshot)" in infer("agent", *ALLOWED, "go", status=3).stderr


def test_old_screenshots_leave_the_context_in_batches(x11, infer, model):
    model.play(*[Reply(calls=[*LOOK.calls, ("mouse_move", {"x": 50 + n, "y": 50})]) for n in range(4)])
    infer(*ALLOWED, "go", env={"INFER_COMPUTER_USE_SCREENSHOT_KEEP": "1"})
    assert [len(pictures(request)) for request in model.requests] == [0, 1, 2, 1, 2]


def test_actions_beyond_the_limit_wait_and_can_be_stopped(x11, infer, model):
    model.play(MOVE, call("mouse_move", x=8, y=8))
    with infer.start(*ALLOWED, "go", env={"INFER_COMPUTER_USE_RATE_LIMIT_MAX_ACTIONS_PER_MINUTE": "1"}) as process:
        assert b"rate_limit is reached" in process.stderr.readline()
        infer("desktop", "stop")
        assert process.wait(10) == 130
    assert x11.output("xdotool", "getmouselocation").startswith("x:375 y:375")


def test_bad_arguments_do_nothing(x11, infer, model):
    received = x11.recorder()
    mistakes = {
        "at most 1000": typing(LONG + "x"),
        "control character": typing("a\x1bb"),
        "Cannot press": pressing("a exec touch x"),
        "outside the screenshot": call("mouse_click", x=1024, y=5),
        "both x and y": call("mouse_click", x=5),
        "1 to 50": call("mouse_scroll", clicks=0),
    }
    model.play(*mistakes.values())
    infer(*ALLOWED, "go")
    assert all(words in result for words, result in zip(mistakes, model.results, strict=True))
    assert not received()


def test_a_missing_program_is_named_and_one_in_the_workspace_does_not_count(x11, infer, workspace):
    write(workspace / "bin/xdotool", "#!/bin/sh\n").chmod(0o755)
    done = infer("tools", "execute", "mouse_move", '{"x": 9, "y": 9}', env={"PATH": f"{workspace}/bin"}, status=1)
    assert "sudo apt install xdotool" in done.stdout


@pytest.mark.parametrize("flags", [(), ("--allow-network",)])
def test_commands_in_the_sandbox_do_not_reach_the_display(screen, infer, model, flags):
    probe = "swaymsg -t get_version || grim - >/dev/null" if isinstance(screen, Sway) else "xdotool getmouselocation"
    line = f"({probe}) && echo reached || echo barred"
    model.play(bash(line))
    infer(*ALLOWED, *flags, "go")
    assert "reached" in screen.output("sh", "-c", line)
    assert "barred" in model.results[0]


@given(st.tuples(st.integers(200, 8000), st.integers(200, 8000)), st.floats(0, 0.999), st.floats(0, 0.999))
def test_any_point_of_any_screenshot_maps_to_its_place_and_never_to_a_corner(size, across, down):
    frame = Frame.within(size, (1024, 768))
    width, height = frame.size
    x, y = int(across * width), int(down * height)
    point = frame.on_screen(x, y)
    assert width <= 1024
    assert height <= 768
    assert not frame.is_corner(point)
    assert point == pytest.approx(((x + 0.5) * size[0] / width, (y + 0.5) * size[1] / height), abs=2.5)
