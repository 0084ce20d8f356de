"""The status bar, `status_line`, /info and themes."""

import subprocess

from infer.app.chat.status_line import short
from support.command import write


def bar(screen):
    return screen.text.splitlines()[-1].strip()


async def test_indicators_appear_when_they_have_something_to_say(chat, infer):
    subprocess.run(["git", "init", "-qb", "topic", infer.workspace], check=True)
    infer.configure({"agents": [{"name": "one", "url": "http://127.0.0.1:9"}]}, "agents.yaml")
    async with chat(**{"compact.max_tokens": 100_000, "chat.status_bar.indicators.tools": False}) as screen:
        assert bar(screen) == "standard · scripted · topic · 1 agent"
        await screen.enter("hello")
        await screen.idle()
        await screen.until("▱▱▱▱▱")
        assert "↑" in bar(screen)
        await screen.pilot.resize_terminal(32, 24)
        await screen.until(lambda: bar(screen).endswith("%"))


async def test_the_bar_counts_only_the_mcp_servers_that_are_on(chat, infer):
    write(infer.home / ".infer/mcp.json", '{"on": {"command": "true"}, "off": {"command": "true", "disabled": true}}')
    async with chat(**{"chat.status_bar.indicators.tools": False}) as screen:
        assert bar(screen).endswith("MCP 0/1")
        await screen.enter("/mcp disable on")
        await screen.until(lambda: "MCP" not in bar(screen))


async def test_the_mode_shows_even_without_the_bar(chat):
    async with chat(**{"chat.status_bar.enabled": False}) as screen:
        await screen.press("shift+tab")
        assert bar(screen) == "plan"


async def test_status_line_replaces_the_indicators(chat):
    async with chat(status_line="{app} [b]{model} {context_max} {x}", **{"compact.max_tokens": 256_000}) as screen:
        assert bar(screen) == "standard · infer [b]scripted 256k {x}"


def test_status_line_is_the_prompt_of_the_repl(infer):
    with infer.on_terminal("repl") as terminal:
        terminal.expect_exact(">")
        terminal.sendline("/config set status_line {app}:{model}>")
        assert terminal.expect_exact("infer:scripted>") == 0


def test_info_shows_the_model_and_the_context(infer):
    shown = infer("repl", stdin="hello\n/info\n").stdout
    assert all(part in shown for part in ("scripted", "Messages      2", "1 request", "tokens"))


def test_numbers_are_short():
    assert [short(n) for n in (950, 1234, 37_400, 999_700)] == ["950", "1.2k", "37k", "1M"]


async def test_an_unknown_theme_costs_a_notice(chat):
    async with chat(**{"chat.theme": "ansi-dark"}) as screen:
        await screen.until("There is no theme ansi-dark")
        assert screen.app.theme == "tokyo-night"


async def test_the_picker_previews_a_theme_and_saves_only_a_choice(chat):
    async with chat() as screen:
        await screen.enter("/theme")
        await screen.until("dracula")
        await screen.press(*"charm")
        await screen.until(lambda: screen.app.theme == "charm")
        await screen.press("escape")
        await screen.until(lambda: screen.app.theme == "tokyo-night")
        await screen.enter("/theme github-light")
        await screen.until("The theme is github-light.")
    async with chat() as screen:
        assert screen.app.theme == "github-light"
