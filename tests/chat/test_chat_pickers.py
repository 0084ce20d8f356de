import pytest

from infer.core.errors import InferError
from infer.fronts.chat.picker import Picker, Row
from support.command import write
from support.model import Http, call


async def say(screen, *lines):
    for line in lines:
        await screen.enter(line)
        await screen.idle()


async def test_typing_finds_one_of_ten_thousand_rows(chat):
    chosen, seen = [], []
    rows = [Row(n, (f"[b]row\x1b]0;x {n}.", "detail")) for n in range(10_000)]
    async with chat() as screen:
        screen.app.push_screen(Picker("Rows", lambda: rows, on_highlight=seen.append), chosen.append)
        await screen.until("1/10000")
        assert "[b]row" in screen.text
        assert "\x1b" not in screen.text
        await screen.press("down", *"9876", "enter")
    assert chosen == [9876]
    assert 1 in seen


@pytest.mark.parametrize("kind", [InferError, ValueError])
async def test_rows_that_cannot_be_loaded_say_why(chat, kind):
    def rows():
        raise kind("The disk is gone.")

    async with chat() as screen:
        screen.app.push_screen(Picker("Rows", rows))
        await screen.until("The disk is gone.")
        await screen.press("enter", "escape")
        assert screen.app.screen is screen.main


async def test_a_chosen_model_answers_and_is_not_saved(chat, model, home):
    model.pages["/v1/models"] = Http('{"data": [{"id": "scripted"}, {"id": "other"}]}')
    async with chat() as screen:
        await screen.enter("/model")
        await screen.until("scripted ✓")
        await screen.press(*"oth", "enter")
        await screen.until("Model: other")
        await say(screen, "hello")
    assert model.requests[0].body["model"] == "other"
    assert not (home / ".infer/config.yaml").exists()


@pytest.mark.usefixtures("providers_on_loopback")
async def test_models_are_listed_by_billing_and_one_becomes_the_default(chat, infer, home):
    infer.without_model()
    infer.env["ANTHROPIC_API_KEY"] = "a-key-for-the-tests"
    infer.configure("model: lmstudio/scripted\n")
    async with chat() as screen:
        await screen.enter("/models")
        await screen.until("anthropic/")
        await screen.press("tab")
        assert "anthropic/" not in screen.text
        await screen.press("tab")
        assert "$" in screen.text
        assert "tokens" in screen.text
        await screen.press("ctrl+s")
        await screen.until("saved as the default.")
    assert "anthropic/" in (home / ".infer/config.yaml").read_text()


async def test_a_conversation_from_another_folder_is_found_and_opened(chat, infer, model, home):
    model.play("Pears are green.")
    infer("agent", "about pears", cwd=write(home / "elsewhere/file", "").parent)
    async with chat() as screen:
        await screen.enter("/resume")
        await screen.until("None yet.")
        await screen.press("tab", *"pears")
        assert "elsewhere" in screen.text
        await screen.press("enter")
        await screen.until("Pears are green.")


async def test_a_conversation_is_deleted_only_after_confirming(chat, home):
    async with chat() as screen:
        await say(screen, "about plums", "/new", "/conversations")
        for answer, left in ((["enter"], 1), (["down", "enter"], 0)):
            await screen.until("about plums")
            await screen.press("ctrl+d")
            await screen.until("Keep it")
            await screen.press(*answer)
            await screen.idle()
            assert len(list(home.glob(".infer/conversations/*.jsonl"))) == left
        await screen.until("None yet.")


@pytest.mark.parametrize("with_files", [False, True])
async def test_going_back_returns_the_typed_words_to_the_input(chat, model, workspace, with_files):
    write(workspace / "notes.txt", "one\n\ntwo")
    model.play("First answer.", call("write", path="made.txt", content="x"), "Second answer.")
    async with chat(**{"agent.mode": "yolo"}) as screen:
        await say(screen, "first", "use @notes.txt\n\nplease")
        assert (workspace / "made.txt").exists()
        await screen.enter("/rewind")
        await screen.until("1/2")
        await screen.press("enter")
        await screen.until("The conversation only")
        await screen.press(*["down"] * with_files, "enter")
        await screen.until("Rewound")
        assert screen.main.composer.text == "use @notes.txt\n\nplease"
        assert "First answer." in screen.text
        assert "Second answer." not in screen.text
    assert (workspace / "made.txt").exists() != with_files


def test_escape_twice_lists_earlier_messages(infer, tmux, model):
    model.play("An answer.")
    tmux.start("chat", "a question")
    tmux.until("An answer.")
    tmux.keys("Escape")
    tmux.keys("Escape")
    tmux.until("Go back to before a message")
    assert "› a question" in tmux.text
