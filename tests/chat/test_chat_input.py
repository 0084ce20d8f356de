"""Typing, pasting and completing in the full-screen chat."""

import json
import subprocess

import pytest
from textual.events import Paste

from infer.host.files.finder import best_matches
from support.command import wait_until, write
from support.model import bash

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def install(infer, name, script):
    write(infer.home / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    infer.env["PATH"] = f"{infer.home}/bin:{infer.env['PATH']}"


async def paste(screen, text):
    screen.app.post_message(Paste(text))
    await screen.pilot.pause()


async def sent(screen, model):
    await screen.press("enter")
    await screen.until(lambda: model.requests)
    return model.requests[0].messages[-1]["content"]


async def test_new_lines_and_pastes_make_one_draft(chat, model):
    async with chat() as screen:
        await screen.press("a", "ctrl+j", "b", "backslash", "enter")
        await paste(screen, "c\r\x1b[31md\x07\r\ne")
        assert (await sent(screen, model)).endswith("a\nb\nc\nd\ne")


async def test_a_long_paste_is_a_label_and_never_a_command(chat, model, workspace):
    async with chat() as screen:
        await paste(screen, "!touch made\n" * 500)
        await screen.until("[paste 1: 500 lines]")
        assert (await sent(screen, model)).count("!touch made") == 500
    assert not (workspace / "made").exists()


async def test_history_outlasts_a_chat_unless_nothing_is_saved(chat, home):
    for line, saves in (("/help", True), ("/cost", False)):
        async with chat(**{"storage.enabled": saves}) as screen:
            await screen.enter(line)
    assert (home / ".infer/history/input.json").stat().st_mode & 0o777 == 0o600
    async with chat() as screen:
        await screen.press("x", "up")
        assert screen.main.composer.text == "/help"
        await screen.press("down")
        assert screen.main.composer.text == "x"


async def test_the_line_chat_shares_the_history_that_completes_a_draft(chat, infer):
    repl = infer.on_terminal("repl")
    repl.expect(">")
    repl.sendline("!echo $((6 * 7))")
    repl.expect("42")
    repl.close()
    async with chat() as screen:
        await screen.press("!", "right")
        assert screen.main.composer.text == "!echo $((6 * 7))"


async def test_commands_files_and_issues_are_completed(chat, infer, workspace):
    subprocess.run(["git", "init", "-q", workspace], check=True)
    write(workspace / "docs/my notes.md", "")
    install(infer, "gh", f"echo '{json.dumps([{'number': 38, 'title': 'It [b]crashes'}])}'")
    async with chat() as screen:
        await screen.press(*"/hel", "tab", *"@myn")
        await screen.until("my notes.md")
        await screen.press("enter", "#")
        await screen.until("It [b]crashes")
        await screen.press("tab")
        assert screen.main.composer.text == '/help @"docs/my notes.md" #38 '


async def test_escape_closes_the_menu_and_ctrl_b_frees_the_turn(chat, model, workspace):
    model.play(bash("echo early; touch begun; until [ -e go ]; do sleep 0.05; done; touch ended"), "Moving on.")
    async with chat(**{"agent.mode": "auto"}) as screen:
        await screen.enter("run it")
        await screen.until((workspace / "begun").exists)
        await screen.press("/")
        await screen.until("esc close")
        await screen.press("escape", "ctrl+b")
        await screen.until("Moving on.")
        assert "esc close" not in screen.text
        assert model.results[0].startswith("early\n[The user sent this to the background, where it goes on as job 1.")
        write(workspace / "go", "")
        await screen.until((workspace / "ended").exists)


async def test_images_are_dropped_pasted_and_removed(chat, infer, model, home):
    (shot := home / "a shot.png").write_bytes(PNG)
    install(infer, "wl-paste", f"cat '{shot}'")
    async with chat() as screen:
        await paste(screen, f"'{shot}' ")
        await screen.until("▣ a shot.png")
        await screen.press("backspace")
        assert not screen.main.composer.text
        await screen.press("ctrl+v")
        await screen.until("▣ clipboard-")
        assert json.dumps(await sent(screen, model)).count("data:image/png") == 1


@pytest.mark.parametrize("keys", ["C-x C-e", "M-e"])
def test_a_terminal_gives_new_lines_and_the_editor(tmux, infer, model, keys):
    install(infer, "vi", 'sed -i s/two/2/ "$1"')
    tmux.start("chat")
    tmux.until("Ask anything")
    tmux.keys("one", "M-Enter", "two", *keys.split())
    tmux.until("  2\n")
    tmux.keys("Enter")
    wait_until(lambda: model.requests)
    assert model.requests[0].messages[-1]["content"].endswith("one\n2")


def test_a_draft_outlives_an_editor_whose_file_cannot_be_read(tmux, infer):
    install(infer, "vi", 'rm "$1"; mkdir "$1"')
    tmux.start("chat")
    tmux.until("Ask anything")
    tmux.keys("my draft", "M-e")
    tmux.until("The text is unchanged")
    assert "› my draft" in tmux.text


def test_a_coloured_paste_of_megabytes_waits_whole_for_enter(tmux, model, home):
    tmux.start("chat")
    tmux.until("Ask anything")
    tmux("load-buffer", write(home / "log", "\x1b[31mred\nand a plain line after it\n" * 60_000))
    tmux("paste-buffer", "-p")
    tmux.until("› [paste 1: 120,000 lines]")
    assert not model.requests


def test_a_match_in_the_name_comes_first():
    paths = ["chat/app.py", "c/h/a/t.py", "src/deep/chat.py", "other.py", "my_chat.py"]
    assert best_matches("Chat", paths, 9) == ["src/deep/chat.py", "my_chat.py", "chat/app.py", "c/h/a/t.py"]
