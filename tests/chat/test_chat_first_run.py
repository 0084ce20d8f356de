from contextlib import asynccontextmanager
from functools import partialmethod

import pytest

from infer.app.model.first_run import declined
from infer.fronts.chat.first_run import FirstRun, set_up_model
from infer.host.settings.load import load
from support.chat import Piloted
from support.local import Hub
from support.model import Http

pytestmark = pytest.mark.usefixtures("providers_on_loopback")


@asynccontextmanager
async def first_run(infer, **env):
    infer.without_model()
    app = FirstRun(load(infer.workspace, infer.env | env))
    app.main = None
    async with app.run_test() as pilot:
        screen = Piloted(pilot)
        await screen.until("Any URL")
        yield screen


async def fill(screen, title, text):
    await screen.until(f"─ {title} ─")
    screen.app.focused.value = text
    await screen.press("enter")


async def saved(screen):
    await screen.until(lambda: screen.app.return_value)
    return screen.app.return_value


async def test_a_running_server_is_offered_first(infer):
    async with first_run(infer) as screen:
        assert "lmstudio is running" in screen.text
        assert "GB" in screen.text
        await screen.press("enter")
        assert (await saved(screen))["agent.model"] == "lmstudio/scripted"


async def test_a_key_from_the_environment_is_not_copied(infer, home):
    async with first_run(infer, GROQ_API_KEY="from-the-environment") as screen:
        await screen.press(*"groq", "enter")
        assert (await saved(screen))["agent.model"].startswith("groq/")
    assert "from-the-environment" not in (home / ".infer/config.yaml").read_text()


async def test_a_typed_key_is_masked_checked_and_kept_private(infer, model, home):
    listing, model.pages["/v1/models"] = model.pages["/v1/models"], Http('{"error": {"message": "Bad key"}}', 401)
    async with first_run(infer) as screen:
        await screen.press(*"key", "enter")
        await screen.until("anthropic")
        await screen.press(*"groq", "enter")
        await screen.until("Key for groq")
        await screen.press(*"zzqq")
        assert "zzqq" not in screen.text
        await screen.press("enter")
        await screen.until("Bad key")
        assert not (home / ".infer/config.yaml").exists()
        model.pages["/v1/models"] = listing
        await fill(screen, "Key for groq", " the-right-key ")
        entry = (await saved(screen))["models"]["groq"]
    assert (entry["api_key"], entry["model"]) == ("the-right-key", "scripted")
    assert (home / ".infer/config.yaml").stat().st_mode & 0o777 == 0o600


async def test_a_bad_url_is_corrected_and_the_next_run_uses_it(infer, model):
    model.pages["/v1/models"] = Http('{"data": [{"id": "one"}, {"id": "two"}]}')
    async with first_run(infer) as screen:
        await screen.press(*"url", "enter")
        for url, outcome in (("nonsense", "is not a URL"), (model.url, "1/2")):
            await fill(screen, "URL", url)
            await fill(screen, "Key", "")
            await screen.until(outcome)
        await screen.press("down", "enter")
        await saved(screen)
    infer("hello")
    assert model.requests[0].body["model"] == "two"


async def test_escape_goes_back_and_then_leaves_with_nothing_saved(infer, home):
    async with first_run(infer) as screen:
        await screen.press(*"url", "enter", "escape")
        await screen.until("Any URL")
        await screen.press("escape")
    assert screen.app.return_value is None
    assert not (home / ".infer/config.yaml").exists()
    assert "No model is set up" in str(declined(screen.app.settings))


def test_a_fault_is_raised_and_no_variable_is_printed(infer, monkeypatch, capfd):
    async def fail(app):
        raise KeyError("broken")

    monkeypatch.setattr(FirstRun, "_set_up", fail)
    monkeypatch.setattr(FirstRun, "run", partialmethod(FirstRun.run, headless=True))
    with pytest.raises(KeyError, match="broken"):
        set_up_model(load(infer.workspace, infer.env))
    assert capfd.readouterr() == ("", "")


def test_a_download_shows_its_progress_in_the_chat(infer, tmux):
    hub = Hub()
    hub.files, hub.stall_at = {"m.gguf": bytes(30_000_000)}, 15_000_000
    infer.without_model()
    infer.env["HF_ENDPOINT"] = hub.url
    try:
        tmux.start("chat", "-m", "local:some/model", "hello")
        tmux.until("Downloading model: ")
        assert "% of 30 MB" in tmux.text
        tmux.keys("Escape")
        tmux.until("Interrupted.")
    finally:
        hub.close()
