"""Approvals and questions in the full-screen chat."""

import pytest
from textual.screen import Screen

from support.command import write
from support.model import bash, call

ASKING = {"sandbox.enabled": False}
OPTIONS = [{"label": name, "description": f"the {name} one"} for name in ("red", "green", "blue")]


async def asked(screen):
    await screen.enter("go")
    await listening(screen)


async def listening(screen):
    await screen.until(lambda: screen.main.questions.is_listening)


async def test_enter_approves_nothing_risky_and_y_does(chat, model, infer):
    victim = write(infer.workspace / "old/file", "x")
    model.play(bash("rm -rf old"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press("enter")
        assert "! dangerous" in screen.text
        assert victim.exists()
        await screen.press("y")
        await screen.idle()
    assert not victim.exists()


async def test_a_word_typed_at_a_panel_goes_to_the_input_whole(chat, model, infer, monkeypatch):
    monkeypatch.setattr("infer.fronts.chat.questions.WORD_SECONDS", 60)
    monkeypatch.setattr("infer.fronts.chat.questions.PAUSE_SECONDS", 60)
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press(*"anyx", "backspace")
        assert screen.main.composer.text == "any"
        await screen.press("escape")
        await screen.idle()
        assert "Interrupted" in screen.text
    assert not (infer.workspace / "made").exists()
    assert len(model.requests) == 1


async def test_an_edited_command_is_shown_again_with_its_new_risk(chat, model, infer):
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press("e")
        await screen.until("review it")
        await screen.press("backspace", *"?;rm -rf x", "enter")
        await screen.until("! dangerous")
        await screen.press("y", "enter")
        await screen.idle()
    assert (infer.workspace / "mad?").exists()


async def test_a_refusal_takes_words_to_the_model(chat, model):
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press("tab", *"use make", "enter")
        await screen.idle()
    assert "use make" in model.results[0]


async def test_a_long_diff_scrolls_and_leaves_room_for_the_choices(chat, model):
    model.play(call("write", path="a.txt", content="".join(f"row {n}\n" for n in range(40))))
    async with chat(**ASKING) as screen:
        await asked(screen)
        assert all(part in screen.text for part in ("+row 0", "PgDn", "yes", "standard"))
        await screen.press(*["pagedown"] * 5)
        await screen.until("+row 39")


async def test_a_panel_follows_the_screen_that_is_on_top(chat, model, infer):
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.app.push_screen(Screen())
        await screen.until("unknown risk")
        await listening(screen)
        await screen.press("y")
        await screen.idle()
        await screen.app.pop_screen()
        await screen.press("z")
        assert screen.main.composer.text == "z"
    assert (infer.workspace / "made").exists()


@pytest.mark.parametrize(
    ("multiple", "keys", "answer"),
    [
        (False, ["down", "enter"], "green"),
        (False, ["3"], "blue"),
        (True, ["space", "3", "enter"], "red, blue"),
        (False, [*"pink", "enter"], "pink"),
    ],
)
async def test_a_question_is_answered(chat, model, multiple, keys, answer):
    model.play(call("ask_user", question="Which?", options=OPTIONS, multi_select=multiple))
    async with chat() as screen:
        await asked(screen)
        await screen.press(*keys)
        await screen.idle()
    assert answer in model.results[0]


def test_trust_is_offered_before_the_chat_opens_and_an_editor_changes_a_command(tmux, model, infer):
    write(infer.workspace / ".infer/config.yaml", "sandbox: {enabled: false}")
    infer.env["EDITOR"] = "sed -i s/made/edited/"
    model.play(bash("touch made"), "All done.")
    tmux.start("chat", "go")
    press_when_heard(tmux, "Trust", "y")
    press_when_heard(tmux, "unknown risk", "e")
    tmux.until("review it")
    tmux.keys("C-g")
    press_when_heard(tmux, "│ touch edited", "y")
    tmux.until("All done.")
    assert (infer.workspace / "edited").exists()


def press_when_heard(tmux, text, key):
    tmux.until(text)
    tmux.until("y yes")
    tmux.keys(key)


async def test_a_picker_under_a_long_diff_keeps_its_focus(chat, model):
    model.play(call("write", path="a.txt", content="row\n" * 90))
    async with chat(**ASKING) as screen:
        await asked(screen)
        screen.main.action_submit("/theme")
        await screen.until(lambda: "Type to filter" in screen.text and "y yes" in screen.text)
        await screen.press("n")
        await screen.idle()
        await screen.press(*"charm")
        await screen.until(lambda: screen.app.theme == "charm")
        assert "Not run" in model.results[0]


async def test_a_refusal_is_shown_in_a_word(chat, model):
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press("n")
        await screen.until("All done.")
        assert "touch made\n   refused\n" in screen.text
        assert "Not run" not in screen.text


async def test_the_transcript_shows_the_command_that_ran(chat, model):
    model.play(bash("touch made"))
    async with chat(**ASKING) as screen:
        await asked(screen)
        await screen.press("e")
        await screen.until("review it")
        await screen.press("2", "enter", "y")
        await screen.until("All done.")
        assert "bash (edited) touch made2" in screen.text
        assert "The user changed" not in screen.text
        assert "The user changed" in model.results[0]
