"""`infer acp`, driven by the SDK's own client."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

import acp
import pytest
from acp import schema

from support.command import EXECUTABLE, write
from support.model import Broken, Http, Reply, bash, call

EDIT = call("edit", path="a.txt", edits=[{"old_string": "two", "new_string": "2"}])
MCP_SERVER = """
import os
from mcp.server import MCPServer

server = MCPServer("desk")
server.tool(name="word")(lambda: os.environ["WORD"])
server.run()
"""


class Editor:
    """Answers each permission request with the next of `choices`; None leaves it open."""

    def __init__(self, workspace):
        self.cwd, self.choices, self.asked, self.updates = str(workspace), [], [], []

    async def session_update(self, session_id, update, **_):
        self.updates.append(update)

    async def request_permission(self, session_id, tool_call, options, **_):
        self.asked.append((tool_call, options))
        if (choice := self.choices.pop(0)) is None:
            await asyncio.Event().wait()
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=choice))

    async def create_elicitation(self, message, mode, **_):
        self.asked.append((message, mode))
        return schema.AcceptElicitationResponse(action="accept", content=self.choices.pop(0))

    async def new(self, cwd=None, **options):
        self.session = (
            await self.agent.new_session(cwd=str(cwd or self.cwd), **{"mcp_servers": []} | options)
        ).session_id
        return self.session

    async def say(self, *blocks, session=None):
        prompt = [schema.TextContentBlock(text=each) if isinstance(each, str) else each for each in blocks]
        return (await self.agent.prompt(session_id=session or self.session, prompt=prompt)).stop_reason

    def got(self, kind):
        return [update for update in self.updates if update.session_update == kind]

    def text(self, kind="agent_message_chunk"):
        return "".join(update.content.text for update in self.got(kind))


@pytest.fixture
def anyio_backend():
    return "asyncio"


pytestmark = pytest.mark.anyio


@pytest.fixture
def connect(infer):
    infer.configure({"conversation": {"title_generation": {"enabled": False}}})

    @asynccontextmanager
    async def connected(**capabilities):
        editor = Editor(infer.workspace)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(EXECUTABLE, "acp", env=infer.env, cwd=infer.home, **pipes)
        editor.agent = acp.connect_to_agent(editor, process.stdin, process.stdout, use_unstable_protocol=True)
        try:
            offered = schema.ClientCapabilities.model_validate(capabilities)
            await editor.agent.initialize(protocol_version=1, client_capabilities=offered)
            yield editor
        finally:
            process.stdin.close()
            status = await asyncio.wait_for(process.wait(), 20)
            await editor.agent.close()
        assert (status, await process.stderr.read()) == (0, b"")

    return connected


async def until(condition):
    async with asyncio.timeout(15):
        while not condition():
            await asyncio.sleep(0.01)


async def test_an_edit_shows_its_diff_and_is_made_only_if_approved(connect, model, workspace):
    file = write(workspace / "a.txt", "one\ntwo\n")
    async with connect() as editor:
        await editor.new()
        editor.choices = ["reject", "always"]
        model.play(call("read", path="a.txt"), EDIT)
        assert await editor.say("Change it") == "end_turn"
        assert (file.read_text(), editor.got("tool_call_update")[-1].status) == ("one\ntwo\n", "failed")

        model.play(EDIT, call("write", path="b.txt", content="new"))
        await editor.say("Do change it")
    assert (file.read_text(), (workspace / "b.txt").read_text()) == ("one\n2\n", "new")
    asked, options = editor.asked[-1]
    diff = asked.content[-1]
    assert (diff.path, diff.old_text, diff.new_text) == (str(file), "one\ntwo\n", "one\n2\n")
    assert [option.kind for option in options] == ["allow_once", "allow_always", "reject_once"]
    read, _, edit, _ = editor.got("tool_call")
    assert (read.kind, read.title, read.locations[0].path) == ("read", "read a.txt", str(file))
    assert (edit.kind, edit.tool_call_id) == ("edit", asked.tool_call_id)
    made = editor.got("tool_call_update")[-1]
    assert (made.status, made.content[0].old_text, made.content[0].new_text) == ("completed", None, "new")


async def test_cancel_stops_a_reply_or_a_question_and_leaves_other_sessions_alone(connect, model, workspace):
    async with connect() as editor:
        first, second = await editor.new(), await editor.new()
        model.play(Broken(Reply("Thinking aloud"), stall=True), bash("touch made"))
        stalled = asyncio.create_task(editor.say("Go", session=first))
        await until(editor.text)
        editor.choices = [None]
        asking = asyncio.create_task(editor.say("Go", session=second))
        await until(lambda: editor.asked)
        await editor.agent.cancel(session_id=second)
        assert (await asking, stalled.done()) == ("cancelled", False)
        await editor.agent.cancel(session_id=first)
        assert await stalled == "cancelled"
        assert await editor.say("Again") == "end_turn"

        editor.choices = [None]
        model.play(bash("touch made"))
        abandoned = asyncio.create_task(editor.say("Go"))
        await until(lambda: editor.asked[1:])
    with pytest.raises(ConnectionError):
        await abandoned
    assert not (workspace / "made").exists()


async def test_a_conversation_from_another_front_is_listed_loaded_and_resumed(connect, infer, model):
    model.play(call("todo", todos=[{"content": "Count", "status": "pending"}]), "Noted.", then="Noted.")
    infer("repl", stdin="Remember 42\n")
    async with connect() as editor:
        (saved,) = (await editor.agent.list_sessions(cwd=editor.cwd)).sessions
        await editor.agent.load_session(cwd=editor.cwd, session_id=saved.session_id, mcp_servers=[])
        assert (saved.title, editor.text("user_message_chunk")) == ("Remember 42", "Remember 42")
        assert (editor.text(), editor.got("plan")[-1].entries[0].content) == ("Noted.", "Count")
        assert editor.got("tool_call_update")[0].status == "completed"

        editor.updates.clear()
        await editor.agent.close_session(session_id=saved.session_id)
        await editor.agent.resume_session(cwd=editor.cwd, session_id=saved.session_id)
        await editor.say("Which number?", session=saved.session_id)
    assert not editor.got("user_message_chunk")
    assert model.requests[-1].messages[1]["content"] == "Remember 42"


async def test_attachments_reach_the_model_and_a_retried_reply_is_shown_once(connect, infer, model, workspace):
    linked = write(workspace / "my notes.txt", "linked words")
    write(workspace / "private.txt", "not for the model")
    embedded = schema.TextResourceContents(uri="file:///b.py#L1:2", text="unsaved words @private.txt")
    infer.env["INFER_CLIENT_RETRY_INITIAL_BACKOFF_SEC"] = "0"
    model.play(Broken(Reply("One whole answer.")), "One whole answer.")
    async with connect() as editor:
        await editor.new()
        await editor.say(
            "Compare",
            schema.ResourceContentBlock(name="notes", uri=linked.as_uri()),
            schema.EmbeddedResourceContentBlock(resource=embedded),
            schema.ImageContentBlock(mime_type="image/png", data="aGk="),
        )
    sent = json.dumps(model.requests[-1].messages[-1])
    assert all(part in sent for part in ("linked words", "unsaved words", "b.py#L1:2", "data:image/png;base64,aGk="))
    assert "not for the model" not in sent
    assert editor.text() == "One whole answer."
    assert "Trying again" in editor.text("agent_thought_chunk")


async def test_modes_commands_and_usage_are_kept_current(connect, infer, model):
    infer.env["INFER_COMPACT_MAX_TOKENS"] = "50000"
    async with connect() as editor:
        session = await editor.new()
        await until(lambda: editor.got("available_commands_update"))
        names = {each.name for each in editor.got("available_commands_update")[0].available_commands}
        assert names & {"compact", "exit"} == {"compact"}
        await editor.agent.set_session_mode(session_id=session, mode_id="plan")
        editor.choices = ["always"]
        model.play(call("request_plan_approval", title="Tidy", plan="Sweep up."))
        await editor.say("Plan it")
        assert editor.asked[0][0].content[0].content.text == "# Tidy\n\nSweep up."
        await editor.say("/mode standard")
        await editor.say("/exit")
    assert [each.current_mode_id for each in editor.got("current_mode_update")] == ["auto", "standard"]
    assert "Mode: standard" in editor.text()
    assert editor.got("usage_update")[-1].size == 50000


@pytest.mark.parametrize(
    ("capabilities", "choice", "answer"),
    [({}, "1", "Blue"), ({"elicitation": {"form": {}}}, {"choice": "Red", "words": "dark"}, "Red, dark")],
)
async def test_a_question_is_a_form_or_else_buttons(connect, model, capabilities, choice, answer):
    model.play(call("ask_user", question="Colour?", options=[{"label": "Red"}, {"label": "Blue"}]))
    async with connect(**capabilities) as editor:
        await editor.new()
        editor.choices = [choice]
        await editor.say("Paint")
    assert model.results == [f"The user answered: {answer}"]


async def test_the_editors_mcp_servers_join_the_session(connect, model):
    word = schema.EnvVariable(name="WORD", value="teapot")
    server = schema.McpServerStdio(name="desk", command=sys.executable, args=["-c", MCP_SERVER], env=[word])
    model.play(call("desk__word"))
    async with connect() as editor:
        await editor.new(mcp_servers=[server])
        editor.choices = ["once"]
        await editor.say("Which word?")
    assert "teapot" in model.results[0]


async def test_an_untrusted_project_is_offered_trust_at_the_first_prompt(connect, model, workspace):
    write(workspace / ".infer/config.yaml", f"url: {model.url}\n")
    async with connect() as editor:
        await editor.new()
        editor.choices = ["reject", "once"]
        with pytest.raises(acp.RequestError, match="is not trusted"):
            await editor.say("Hello")
        assert not model.requests
        assert await editor.say("Hello") == "end_turn"
    assert editor.asked[0][0].title.startswith(f"Trust {workspace}?")


async def test_failures_are_errors_with_their_causes_and_limits_are_stop_reasons(connect, model, workspace):
    async with connect() as editor:
        with pytest.raises(acp.RequestError, match="There is no folder"):
            await editor.new(workspace / "missing")
        with pytest.raises(acp.RequestError, match="There is no conversation"):
            await editor.agent.resume_session(cwd=editor.cwd, session_id="unknown")
        session = await editor.new()
        with pytest.raises(acp.RequestError, match="There is no mode"):
            await editor.agent.set_session_mode(session_id=session, mode_id="fast")
        with pytest.raises(acp.RequestError, match="Did you mean /help"):
            await editor.say("/hlep")
        model.play(Http('{"error": {"message": "Bad key"}}', 401))
        with pytest.raises(acp.RequestError, match="Bad key"):
            await editor.say("Hello")
        await editor.say("/config set agent.max_turns 1")
        model.play(then=call("glob", pattern="*"))
        assert await editor.say("Look") == "max_turn_requests"


def test_it_explains_itself_when_no_editor_started_it(infer):
    assert "talks to an editor" in infer("acp", status=2).stderr
