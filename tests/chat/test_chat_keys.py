"""keybindings.yaml, `infer keybindings`, and the keys that concern the terminal."""

import json

import pytest

from support.command import EXECUTABLE, wait_until


def keys_of(infer, action):
    rows = json.loads(infer("keybindings", "list", "--format", "json").stdout)
    return next(row["keys"] for row in rows if row["action"] == action)


def test_keys_are_set_disabled_and_reset(infer):
    infer("keybindings", "set", "global_quit", "Ctrl+Q", "ctrl+x,f2")
    assert keys_of(infer, "global_quit") == ["ctrl+q", "ctrl+x,f2"]
    infer("keybindings", "disable", "global_quit")
    assert keys_of(infer, "global_quit") == []
    infer("keybindings", "reset")
    assert keys_of(infer, "global_quit") == ["ctrl+c"]


@pytest.mark.parametrize(("key", "reason"), [("pgup", "both"), ("hyper+x", "not a key"), ("q", "typing")])
def test_a_key_that_cannot_work_is_refused_and_reported(infer, key, reason):
    assert reason in infer("keybindings", "set", "global_quit", key, status=2).stderr
    infer.configure({"bindings": {"global_quit": {"keys": [key]}}}, "keybindings.yaml")
    assert reason in infer("keybindings", "validate", status=1).stderr


def test_the_command_does_not_import_textual(infer):
    assert "textual" not in infer("keybindings", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


async def test_the_chat_obeys_the_file_and_shows_its_keys(chat, infer, monkeypatch):
    monkeypatch.setattr("infer.fronts.chat.keyboard.SEQUENCE_SECONDS", 60)
    infer.configure(
        {"bindings": {"mode_cycle_agent_mode": {"keys": ["f2,f3"]}, "nope": {"enabled": True}}}, "keybindings.yaml"
    )
    async with chat(size=(100, 50)) as screen:
        await screen.until("There is no action nope")
        await screen.press("f3", "f2", "f3", "?")
        await screen.until("f2,f3")
        assert screen.main.chat.ctx.mode == "plan"
        await screen.press("a", "?", "ctrl+d")
        assert screen.main.composer.text == "a?"


def test_the_terminal_gets_the_mouse_and_the_shell_gets_the_terminal(tmux):
    def has_mouse():
        return tmux("display", "-p", "#{mouse_any_flag}").strip() == "1"

    tmux("new-session", "-d", "-c", tmux.infer.workspace, "bash", "--norc")
    tmux.keys(f"{EXECUTABLE} chat", "Enter")
    tmux.until("standard")
    tmux.keys("C-s")
    wait_until(lambda: not has_mouse())
    tmux.keys("C-s")
    wait_until(has_mouse)
    tmux.keys("C-z")
    tmux.until("Stopped")
    tmux.keys("fg; echo left with $?", "Enter")
    tmux.until("standard")
    tmux.keys("C-d")
    tmux.until("left with 0")
    assert not has_mouse()
