import pexpect
import pytest

from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.core.errors import InferError, ToolError
from infer.core.events import Decision
from infer.core.messages import user
from infer.core.tools import Effect, tool
from infer.host.settings.load import load
from infer.rules.permission.policy import Policy
from infer.rules.permission.tools import judge_tool
from support.command import write
from support.model import bash, call

YES, NO, ALWAYS = Decision(True), Decision(False), Decision(True, True)
LINK = "http://127.0.0.1/a?b=1"
PLAN = call("request_plan_approval", title="Fix the ../bug", plan="1. Touch it")


def preview(ctx, arguments):
    if arguments.get("url") == "missing":
        raise ToolError("No such file.")
    if arguments.get("url") == "broken":
        raise InferError("It needs an extra.")
    return "+new"


def plain(name, effects, **fields):
    def run(url: str = "", body: str = ""):
        return f"ran, see {LINK}."

    return tool(effects, name=name, **fields)(run)


TOOLS = [
    plain("save", Effect.WRITES, preview=preview),
    plain("post", Effect.SENDS),
    plain("note", Effect.REMEMBERS),
    plain("web_fetch", Effect.SENDS | Effect.OUTSIDE),
    plain("gate", Effect.ACTS, insists=preview),
    plain("door", Effect.ACTS, insists=lambda ctx, arguments: "unlocks a door" if arguments else ""),
]


class Person:
    def __init__(self, answers):
        self.answers, self.asked = list(answers), []

    def show(self, event):
        pass

    def approve(self, approval):
        self.asked.append(approval)
        return self.answers.pop(0) if self.answers else None


@pytest.fixture
def converse(infer, model):
    def converse(mode, *steps, answers=(), settings={}):  # noqa: B006
        """The approvals that were asked for."""
        model.play(*steps)
        person = Person(answers)
        with Agent(
            load(infer.workspace, infer.env, {"agent.mode": mode} | settings), PIPE, person, tools=TOOLS
        ) as agent:
            agent.run(user("go"))
        return person.asked

    return converse


def names(approvals):
    return [approval.call.name for approval in approvals]


def test_plan_mode_changes_nothing_even_with_a_yes(converse, model, workspace):
    steps = bash("touch x"), bash("ls", escalate="full"), call("save"), call("note"), bash("echo read")
    assert converse("plan", *steps, answers=[YES] * 5, settings={"sandbox.allow": ["*"]}) == []
    assert [result.split()[0] for result in model.results] == ["Not"] * 4 + ["read"]
    assert not (workspace / "x").exists()


def test_always_for_a_command_is_remembered_and_lifts_nothing(converse, workspace):
    (asked,) = converse("standard", bash("ls"), bash("touch one"), answers=[ALWAYS])
    assert (asked.preview, asked.risk, asked.always) == ("touch one", "unknown", "`touch` in this project")
    (asked,) = converse("standard", bash("touch two"), bash("touch three", escalate="network"))
    assert "network" in asked.question
    assert [(workspace / name).exists() for name in ("one", "two", "three")] == [True, True, False]


def test_always_for_writes_lasts_for_the_conversation(converse):
    assert [each.preview for each in converse("standard", call("save"), call("save"), answers=[ALWAYS])] == ["+new"]
    assert names(converse("standard", call("save"))) == ["save"]


def test_a_call_that_must_fail_is_not_asked_about(converse, model):
    assert converse("standard", call("save", url="missing")) == []
    assert model.results == ["No such file."]


@pytest.mark.parametrize("name", ["save", "gate"], ids=["preview", "insists"])
def test_a_tool_that_fails_before_it_runs_does_not_end_the_turn(converse, model, name):
    assert converse("standard", call(name, url="broken")) == []
    assert model.results == ["It needs an extra."]


def test_an_edited_command_is_checked_against_deny_rules(converse, model, workspace):
    edits = [Decision(True, arguments={"command": line}) for line in ("mkdir x", "touch y")]
    converse(
        "standard", bash("touch a"), bash("touch b"), answers=edits, settings={"tools.bash.mode.all.deny": ["mkdir *"]}
    )
    assert "deny rule" in model.results[0]
    assert "touch y" in model.results[1]
    assert [path.name for path in workspace.iterdir()] == ["y"]


def test_outside_text_makes_tools_ask_unless_granted_by_name(converse):
    steps = call("post"), call("web_fetch"), call("post"), call("note"), call("door"), call("save")
    assert names(converse("auto", *steps, answers=[ALWAYS, NO, NO])) == ["post", "note", "door"]
    assert names(converse("auto", *steps, settings={"tools.safety.allow_tools": ["note"]})) == ["door"]
    assert converse("yolo", *steps) == []


def test_after_outside_text_only_an_exact_link_is_fetched_unasked(converse):
    invented = "http://127.0.0.1/invented"
    others = [{"url": LINK + "2"}, {"url": LINK[:-2]}, {"url": LINK, "body": "x"}, {"url": invented}]
    fetches = (call("web_fetch", **arguments) for arguments in [{}, {"url": LINK}, *others])
    assert [each.call.arguments for each in converse("auto", bash(f"echo {invented}"), *fetches)] == others


def test_a_tool_may_insist_on_a_question(converse):
    granted = {"tools.safety.allow_tools": ["door"]}
    (asked,) = converse("auto", call("door"), call("door", url="front"), settings=granted)
    assert ("unlocks a door" in asked.question, asked.always) == (True, "")
    assert converse("yolo", call("door", url="front")) == []


def test_approval_settings(converse, model):
    assert converse("standard", call("save"), settings={"tools.save.require_approval": False}) == []
    assert names(converse("auto", call("save"), settings={"tools.save.require_approval": True})) == ["save"]
    assert names(converse("auto", bash("touch x"), settings={"tools.Bash.require_approval": True})) == ["bash"]
    assert names(converse("", call("save"), settings={"tools.safety.require_approval": True})) == ["save"]
    assert (
        converse("standard", call("save"), answers=[YES], settings={"tools.safety.approval_behaviour": "block"}) == []
    )
    assert model.results[0].startswith("Not run")


def test_flags_allow_and_deny_beside_the_lists_in_files(infer, model, workspace):
    infer.configure({"tools": {"bash": {"mode": {"all": {"deny": ["mkdir *"]}}}}})
    model.play(bash("touch a"), bash("rm a"), bash("mkdir b"))
    assert "deny rule `rm *`" in infer("--yolo", "--deny", "rm *", "go").stderr
    model.play(bash("touch c"), bash("cp c d"))
    assert "--mode auto" in infer("--mode", "standard", "--allow", "touch *", "go", stdin="text", status=3).stderr
    assert sorted(path.name for path in workspace.iterdir()) == ["a", "c"]


@pytest.mark.parametrize(("answer", "mode", "questions"), [(YES, "standard", 2), (ALWAYS, "auto", 1), (NO, "plan", 1)])
def test_the_answer_to_a_plan_sets_the_mode(converse, model, workspace, answer, mode, questions):
    (workspace / ".infer").mkdir()
    assert len(converse("plan", PLAN, bash("touch x"), answers=[answer, YES])) == questions
    assert (workspace / "x").exists() == answer.approved
    first, last = model.requests[0], model.requests[-1]
    assert "request_plan_approval" in first.tool_names
    assert last.messages[: len(first.messages)] == first.messages
    assert f"in {mode} mode" in [each for each in last.messages if each["role"] == "user"][-1]["content"]
    (saved,) = (workspace / ".infer/plans").glob("????-??-??-??????-fix-the-bug.md")
    assert "1. Touch it" in saved.read_text()


def test_with_nobody_to_ask_the_plan_is_the_answer_and_follows_no_link(infer, model, home, workspace):
    (workspace / ".infer").mkdir()
    (workspace / ".infer/plans").symlink_to(workspace)
    model.play(PLAN)
    assert infer("--plan", "go").stdout == "# Fix the ../bug\n\n1. Touch it\n"
    assert (len(list(home.glob(".infer/plans/*.md"))), list(workspace.glob("*.md"))) == (1, [])


def test_a_command_is_edited_on_the_terminal_and_shown_again(infer, model, workspace, tmp_path):
    editor = write(tmp_path / "editor", '#!/bin/sh\necho "touch edited" > "$1"')
    model.play(bash("rm -rf x"), bash("touch other"))
    with infer.on_terminal("--mode", "standard", "go", env={"EDITOR": f"sh {editor}"}) as terminal:
        for shown, reply in (("DANGER", "e"), ("touch edited", "y"), ("touch other", "")):
            terminal.expect(shown)
            terminal.expect(r"\[e\]dit")
            terminal.sendline(reply)
        terminal.expect(pexpect.EOF)
    assert [path.name for path in workspace.iterdir()] == ["edited"]


@pytest.mark.parametrize(("settings", "answer"), [({}, "ask"), ({"tools.post.enabled": True}, "allowed")])
def test_in_auto_mode_a_tool_that_sends_asks_until_it_is_switched_on(infer, settings, answer):
    policy = Policy(load(infer.workspace, infer.env, settings), "auto")
    verdict = judge_tool(policy, plain("post", Effect.SENDS), is_own=False, follows_link=False, insistence="")
    assert verdict.answer == answer


def test_a_diff_is_coloured_on_the_terminal_and_its_own_codes_are_spelled_out(infer, model, workspace):
    infer.configure({"tools": {"write": {"enabled": True}}})
    model.play(call("write", path="a.txt", content="new\x1b[2J\n"))
    with infer.on_terminal("--mode", "standard", "go") as terminal:
        terminal.expect_exact("\x1b[32m+new\\x1b[2J")
        terminal.expect(r"\[n\]o")
        terminal.sendline("n")
        terminal.expect(pexpect.EOF)
    assert not (workspace / "a.txt").exists()
