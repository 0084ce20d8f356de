"""/explorer."""

import os

import pytest

from support.command import write


async def opened(screen):
    await screen.enter("/explorer")
    await screen.until("select lines")


async def prompt(screen):
    await screen.until(lambda: screen.app.screen is screen.main)
    return screen.main.composer.text


async def test_folders_open_and_hidden_files_show_on_a_key(chat, workspace):
    write(workspace / "src/my app.py", "print('[bold]hi')\n")
    write(workspace / ".hidden", "")
    async with chat() as screen:
        await opened(screen)
        await screen.until("▸ src")
        assert ".hidden" not in screen.text
        await screen.press(".", "right", "down")
        await screen.until("1 print('[bold]hi')")
        assert ".hidden" in screen.text
        await screen.press("enter")
        assert await prompt(screen) == '@"src/my app.py" '


@pytest.mark.parametrize("width", [80, 50])
async def test_found_lines_are_annotated_and_quoted(chat, workspace, width):
    write(workspace / "a.txt", "other\n")
    write(workspace / "deep/er/notes.md", b"\xef\xbb\xbfone\r\n```\r\nthree\r\nfour\r\n")
    async with chat(size=(width, 24)) as screen:
        await opened(screen)
        await screen.press(*"/nts", "enter", *"sjsja", *"why", "enter", *"js", "enter")
        first, second = "deep/er/notes.md:2-3 why\n````md\n```\nthree\n````\n", "deep/er/notes.md:4\n```md\nfour\n```\n"
        assert await prompt(screen) == f"{first}\n{second}"


async def test_odd_files_get_a_line_and_never_hang(chat, workspace):
    os.mkfifo(workspace / "a-pipe")
    write(workspace / "b-binary", b"\0\1")
    write(workspace / os.fsdecode(b"c-\xe9\x1b"), "\x1b]0;title\x07\n")
    write(workspace / "d-big.py", "x = 1\n" * 300_000 + "last = 2\n")
    (workspace / "e-broken").symlink_to("nowhere")
    async with chat() as screen:
        await opened(screen)
        for keys, shown in [("", "Not a regular"), ("j", "A binary"), ("j", r"\x1b]0;title"), ("jsG", "300001 last")]:
            await screen.press(*keys)
            await screen.until(shown)
        await screen.press("q", "j", "v")
        await screen.until("Only a regular file")
        await screen.press("escape")
        assert await prompt(screen) == ""


async def test_every_key_is_safe_in_an_empty_folder(chat):
    async with chat() as screen:
        await opened(screen)
        await screen.press("enter", *"jlhsv./x", "enter", "escape")
        assert await prompt(screen) == ""
