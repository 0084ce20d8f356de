"""What the full-screen chat leaves out of its start."""

import gc

from infer.fronts.chat.app import ChatApp


async def test_the_usual_theme_is_styled_only_once(chat, monkeypatch):
    restyled = []
    monkeypatch.setattr(ChatApp, "refresh_css", lambda app, animate=True: restyled.append(app.theme))
    async with chat() as screen:
        assert (screen.app.theme, restyled) == ("tokyo-night", [])


async def test_garbage_is_collected_again_once_the_screen_is_up(chat):
    gc.disable()
    try:
        async with chat():
            assert gc.isenabled()
    finally:
        gc.enable()
