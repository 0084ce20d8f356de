"""How the chat shows a command at work, and results that are framed for the model."""

import pytest

import infer as api
from infer.app.conversation.frames import unframed
from infer.core.events import CommandOutput
from support.model import bash, call

WAIT = "until [ -e go ]; do sleep 0.02; done"


@pytest.mark.parametrize("by_hand", [False, True])
async def test_the_last_lines_of_a_command_show_until_it_ends(chat, model, workspace, by_hand):
    command = f"seq -f line-%g 20; printf '%s%%\\r' 10 90; {WAIT}"
    model.play(bash(command))
    async with chat(size=(80, 50), **{"agent.mode": "yolo"}) as screen:
        await screen.enter(f"!{command}" if by_hand else "count")
        await screen.until("line-20")
        assert [text in screen.text for text in ("line-16", "line-17", "10%", "90%")] == [False, True, False, True]
        (workspace / "go").touch()
        await screen.idle()
        assert screen.text.count("line-20") == by_hand  # a result is folded, and the user's own is whole


def test_live_output_is_masked_and_the_model_still_gets_all_of_it(infer, model, workspace):
    (workspace / ".env").write_text("API_TOKEN=f3a9c1d7e5b24680aa\n")
    model.play(bash(f"seq 9; cat .env; {WAIT}"))
    for event in api.stream("go", workspace=workspace, env=infer.env):
        if isinstance(event, CommandOutput) and "API_TOKEN" in event.text:
            assert event.text == "6\n7\n8\n9\nAPI_TOKEN=[secret:API_TOKEN]"
            (workspace / "go").touch()
    assert model.results[0].startswith("1\n2\n")


async def test_a_subagents_report_has_a_heading_in_place_of_its_tags(chat, model):
    model.play(call("agent", description="look", label="scout"), "Found it.")
    async with chat() as screen:
        await screen.enter("go")
        await screen.until("All done.")
        await screen.enter("/subagents read 1")
        await screen.until("Answer: Found it.")
        assert screen.text.count("Subagent 1 · scout · done") == 2
        assert "subagent>" not in screen.text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('<pane id="%1" command="vi a" os="Linux" shows="all">\n<b>\n</pane>\nMore.', "Pane %1 · vi a\n<b>\nMore."),
        ('<pane id="%1" unchanged/>', "Pane %1 · unchanged"),
        ('<remote_task agent="docs" task_id="7" state="done">\nYes.\n</remote_task>', "Remote task docs · done\nYes."),
        ('A page:\n<pane id="a">\n</pane>', 'A page:\n<pane id="a">\n</pane>'),
    ],
)
def test_frames_become_headings(text, shown):
    assert unframed(text) == shown
