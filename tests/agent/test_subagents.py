import json
import signal
import threading

import pytest

from infer.app.agent import Agent
from infer.app.chat import Chat
from infer.app.profiles import CHAT, PIPE
from infer.core.events import Decision, Notice
from infer.core.subagent import NO_TOOLS, Task
from infer.host.settings.load import load
from support.command import read_jsonl, wait_until
from support.model import Broken, Http, Reply, bash, call

NETWORK = bash("echo online", escalate="network")


@pytest.fixture(autouse=True)
def subagents_in_the_pipe(infer):
    infer.env["INFER_TOOLS_AGENT_ENABLED"] = "true"


def cast(model, **scripts):
    """Each agent plays the script that is named by its first prompt."""

    def next_step(request):
        steps = scripts[request.messages[1]["content"].split()[-1]]
        step = steps.pop(0) if steps else "Finished."
        return step(request) if callable(step) else step

    model.play(then=next_step)


def requests_of(model, name):
    return [request for request in model.requests if request.messages[1]["content"].endswith(name)]


def heard_by(model, name):
    return "\n".join(str(message["content"]) for message in requests_of(model, name)[-1].messages[1:])


def after(event, step):
    return lambda request: event.wait(15) and step


def setting(event, step):
    return lambda request: event.set() or step


class Person:
    def __init__(self, approves=True):
        self.approves, self.asked, self.told = approves, [], []

    def show(self, event):
        if isinstance(event, Notice):
            self.told.append(event.text)

    def approve(self, approval):
        self.asked.append(approval.question)
        return Decision(self.approves, always=bool(approval.always))


def open_chat(infer, person, profile=CHAT, mode="auto"):
    return Chat(Agent(load(infer.workspace, infer.env, {"agent.mode": mode}), profile, person))


def test_tasks_run_in_parallel_and_report_in_order(infer, model):
    both = threading.Barrier(2, timeout=15)
    cast(
        model,
        go=[call("agent", tasks=[{"description": "one"}, {"description": "two", "label": "second"}])],
        one=[lambda request: f"First {both.wait() >= 0}"],
        two=[lambda request: f"Second {both.wait() >= 0}"],
    )
    assert infer("go").stdout == "Finished.\n"
    assert 'label="one" state="done">\nFirst True' in model.results[0].partition('label="second"')[0]
    assert "Second True" in model.results[0]


def test_no_more_than_max_parallel_work_at_once(infer, model):
    tasks = [{"description": "one"}, {"description": "two"}]
    cast(model, go=[call("agent", tasks=tasks)], one=[bash("true")], two=[bash("true")])
    infer("go", env={"INFER_TOOLS_AGENT_MAX_PARALLEL": "1"})
    order = [request.messages[1]["content"] for request in model.requests[1:-1]]
    assert order in (["one", "one", "two", "two"], ["two", "two", "one", "one"])


def test_a_childs_log_is_saved_apart_and_its_cost_is_the_parents(infer, model, home):
    cast(model, go=[call("agent", description="child")], child=[bash("echo hi")])
    infer("go")
    (parent,) = (home / ".infer/conversations").glob("*.jsonl")
    (child,) = (home / ".infer/conversations/subagents" / parent.stem).glob("*.jsonl")
    assert [entry["role"] for entry in read_jsonl(child)] == ["user", "assistant", "tool", "assistant"]
    assert sum("usage" in entry for entry in read_jsonl(parent)) == len(model.requests) == 4
    infer("-c", "again")
    assert model.requests[-1].messages[1]["content"] == "go"


def test_the_spending_limit_is_shared(infer, model):
    prices = {"scripted": {"input_price_per_mtoken": 10_000, "output_price_per_mtoken": 0}}
    infer.configure({"pricing": {"custom_prices": prices}})
    cast(model, go=[call("agent", description="child")], child=[bash("true")] * 9)
    assert "spending limit" in infer("--max-cost", "2.5", "go", status=1).stderr
    assert len(model.requests) == 3


def test_a_child_at_its_step_limit_or_failing_is_reported_not_fatal(infer, model):
    tasks = [{"description": "looping"}, {"description": "broken"}]
    cast(model, go=[call("agent", tasks=tasks)], looping=[bash("true")] * 2, broken=[Http('{"error": "no"}', 400)])
    infer("-n", "2", "go")
    assert "limit of 2 steps" in model.results[0]
    assert model.results[0].count('state="failed"') == 2


def test_a_child_starts_no_children_unless_the_depth_allows(infer, model):
    for depth in (1, 2):
        cast(model, go=[call("agent", description="child")], child=[call("agent", description="leaf")], leaf=[])
        infer("go", env={"INFER_TOOLS_AGENT_MAX_DEPTH": str(depth)})
        assert [each.tool_names for each in requests_of(model, "leaf")] == [["bash"]] * (depth - 1)


def test_a_read_only_child_cannot_call_what_it_is_not_offered(infer, model, workspace):
    cast(model, go=[call("agent", description="child", type="ReadOnly")], child=[bash("touch made")])
    infer("go")
    assert "There is no tool 'bash'" in heard_by(model, "child")
    assert not (workspace / "made").exists()


@pytest.mark.parametrize("background", [False, True])
def test_a_refusal_for_want_of_an_approver_reaches_the_exit_status(infer, model, background):
    cast(model, go=[call("agent", description="child", background=background)], child=[NETWORK])
    assert "Subagent 1 (child): Refused" in infer("go", status=3).stderr


def test_outside_text_is_inherited_and_passed_back(infer, model, home, workspace):
    cast(model, go=[call("agent", description="child")], child=[])
    infer("-S", "log.jsonl", "go", stdin="A stranger's words.")
    (child,) = home.glob(".infer/conversations/subagents/*/*.jsonl")
    (result,) = (entry for entry in read_jsonl(workspace / "log.jsonl") if entry["role"] == "tool")
    assert read_jsonl(child)[0]["outside"] == result["outside"] == ["piped input"]


def test_only_a_model_that_the_user_named_may_be_chosen(infer, model):
    orders = [call("agent", description="child", **chosen) for chosen in ({"model": "x/y"}, {}, {"model": "scripted"})]
    cast(model, go=orders, child=[])
    infer("go", env={"INFER_TOOLS_AGENT_MODEL": "small"})
    assert "has not named the model 'x/y'" in model.results[0]
    assert [request.body["model"] for request in requests_of(model, "child")] == ["small", "scripted"]


def test_an_unattended_run_waits_for_background_work(infer, model):
    parent_stopped = threading.Event()
    go = [call("agent", description="child", background=True), setting(parent_stopped, "Waiting."), "It says 42."]
    cast(model, go=go, child=[after(parent_stopped, "42")])
    assert infer("go").stdout == "It says 42.\n"
    assert 'state="done">\n42' in model.requests[-1].messages[-1]["content"]


@pytest.mark.parametrize("background", [False, True])
def test_an_interruption_ends_the_children(infer, model, background):
    stalled = Broken(Reply("Thinking it over"), stall=True)
    cast(model, go=[call("agent", description="child", background=background)], child=[stalled])
    with infer.start("go") as process:
        wait_until(lambda: len(model.requests) == 2 + background)
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 130
    assert model.hung_up.wait(15)


def test_a_foreground_question_goes_to_the_terminal_with_a_label(infer, model):
    cast(model, go=[call("agent", description="child", label="fetcher")], child=[NETWORK])
    terminal = infer.on_terminal("go")
    terminal.expect(r"Subagent 1 \(fetcher\): .*\[y\]es")
    terminal.sendline("y")
    terminal.expect("Finished.")
    assert "online" in heard_by(model, "child")


@pytest.mark.parametrize("user_approves", [False, True])
def test_the_parent_relays_a_background_question_but_only_the_user_approves(infer, model, user_approves):
    go = [call("agent", description="child", background=True), "Started."]
    idle = threading.Event()
    cast(model, go=go, child=[after(idle, NETWORK)])
    with open_chat(infer, person := Person(user_approves)) as chat:
        chat.submit("go")
        idle.set()
        wait_until(lambda: "waiting" in chat.submit("/subagents"))
        assert not person.asked
        go.append(call("approve_subagent", subagent_id="1", decision="approve"))
        chat.submit("see to it")
        wait_until(lambda: "Subagent 1 (child) is done." in person.told)
    assert len(person.asked) == 1
    assert ("online" in heard_by(model, "child")) == user_approves


def test_a_child_is_steered_read_continued_and_closed(infer, model):
    steered = threading.Event()
    go = [call("agent", description="child", background=True), "Started."]
    cast(model, go=go, child=[after(steered, bash("echo step")), "First answer", "Second answer"])
    with open_chat(infer, Person()) as chat:
        chat.submit("go")
        wait_until(lambda: requests_of(model, "child"))
        chat.submit("/subagents message 1 Be brief")
        steered.set()
        wait_until(lambda: "done" in chat.submit("/subagents"))
        assert heard_by(model, "child").endswith("Be brief")
        go += [call("send_subagent_input", subagent_id=1, text="More")]
        chat.submit("ask for more")
        wait_until(lambda: "done" in chat.submit("/subagents"))
        names = ("get_subagent_result", "read_subagent_screen", "close_subagent", "approve_subagent")
        arguments = [{"subagent_id": "1"}] * 3 + [{"subagent_id": "7", "decision": "reject"}]
        go += [Reply(calls=list(zip(names, arguments, strict=True))), call("list_subagents")]
        chat.submit("look")
    result, screen, _, unknown, listing = model.results[-5:]
    assert 'state="done">\nSecond answer\n' in result
    assert "Result: step" in screen
    assert "There is no subagent '7'" in unknown
    assert "closed" in listing


def test_closing_the_conversation_ends_a_childs_command(infer, model, workspace):
    command = bash("exec 3>held; flock 3; touch began; sleep 600")
    cast(model, go=[call("agent", description="child", background=True)], child=[command])
    with open_chat(infer, Person()) as chat:
        chat.submit("go")
        wait_until((workspace / "began").exists)
    cast(model, check=[bash("flock -w 10 held echo free")])
    infer("check")
    assert model.results == ["free"]


def test_a_rule_can_start_one_without_tools(infer, model):
    cast(model, mail=["A summary"])
    with open_chat(infer, Person(), PIPE) as chat:
        (child,) = chat.ctx.subagents.run([Task("mail", "digest", "Summarise.", tools=NO_TOOLS, outside=["mail"])])
    assert child.report().extra == {"outside": ["mail"]}
    assert (model.requests[0].messages[0]["content"], model.requests[0].tool_names) == ("Summarise.", [])


def test_show_subagents_indents_their_work_on_stderr(infer, model):
    cast(model, go=[call("agent", description="child")], child=[bash("echo hi"), "Said \x1b[2Jit"])
    done = infer("--show-subagents", "go")
    for line in ("Input: child", f"Call: bash {json.dumps({'command': 'echo hi'})}", "Result: hi", "Answer: Said"):
        assert f" | 1 {line}" in done.stderr
    assert "\x1b" not in done.stderr
    assert done.stdout == "Finished.\n"


@pytest.mark.parametrize("limit", ["--plan", "--read-only"])
def test_a_child_changes_nothing_where_its_parent_may_not(infer, model, workspace, limit):
    writes = [bash("touch one"), call("write", path="two", content="x")]
    cast(model, go=[call("agent", description="child")], child=writes)
    infer("agent", limit, "go", status=None)
    assert len(requests_of(model, "child")) == 3
    assert not [*workspace.glob("one"), *workspace.glob("two")]


def test_an_always_answer_about_writes_holds_for_the_whole_family(infer, model, workspace):
    one, two, three = (call("write", path=name, content="x") for name in "abc")
    go = [call("agent", description="first"), two, call("agent", description="second")]
    cast(model, go=go, first=[one], second=[three])
    with open_chat(infer, person := Person(), mode="standard") as chat:
        chat.submit("go")
    assert len(person.asked) == 1
    assert all((workspace / name).exists() for name in "abc")


def test_one_undo_restores_what_parent_and_child_changed(infer, model, workspace):
    cast(model, go=[bash("touch one"), call("agent", description="child")], child=[bash("touch two")])
    infer("go")
    assert (workspace / "two").exists()
    infer("undo")
    assert not [*workspace.glob("one"), *workspace.glob("two")]


def test_a_waiting_background_child_does_not_block_a_foreground_one_for_ever(infer, model):
    infer.env["INFER_TOOLS_AGENT_MAX_PARALLEL"] = "1"
    began = threading.Event()
    go = [call("agent", description="behind", background=True), after(began, call("agent", description="front"))]
    cast(model, go=go, behind=[setting(began, NETWORK)], front=["Through"])
    with open_chat(infer, person := Person()) as chat:
        chat.submit("go")
    assert len(person.asked) == 1
    assert "Through" in heard_by(model, "go")


def test_a_subagents_refusal_is_shown_even_when_quiet(infer, model):
    cast(model, go=[call("agent", description="fetch")], fetch=[NETWORK])
    assert "Refused: " in infer("--quiet", "go", status=None).stderr
