import pytest

from support.command import EXECUTABLE, wait_until
from support.mcp import configure, small
from support.model import bash, call
from support.pair import QUIET, beside, enter, open_shell, screen

IN_PANES = QUIET | {"tools": {"agent": {"mode": "interactive"}}}
DELEGATE = call("agent", description="the errand")


@pytest.fixture
def window(infer, tmux):
    infer.configure(IN_PANES)
    open_shell(tmux)
    return tmux


def play(model, parent, child):
    """Each has its own script."""

    def step(seen):
        script = child if "You are a subagent" in seen.messages[0]["content"] else parent
        return script.pop(0) if script else "Nothing more."

    model.play(then=step)


def panes(tmux):
    return tmux("list-panes", "-F", "#{pane_id}").split()


def test_it_works_in_a_pane_takes_more_input_as_text_and_is_closed(window, model):
    more = call("send_subagent_input", subagent_id="1", text="/mode yolo")
    parent = [DELEGATE, more, "Sent on."]
    play(model, parent, ["Errand done.", "Just words."])
    beside(window, "chat", "go")
    window.until("Sent on.")
    wait_until(lambda: "Just words." in screen(window, "%2"))
    assert "Errand done." in screen(window, "%2")
    assert any("Errand done." in each["content"] for seen in model.requests for each in seen.messages[-1:])
    window.until("is done")
    enter(window, "/subagents close 1")
    wait_until(lambda: panes(window) == ["%0", "%1"])


def test_only_the_user_can_answer_its_question(window, model, infer):
    parent = [call("agent", description="the errand", background=True), "Started."]
    play(model, parent, [call("write", path="new.txt", content="x"), "Written."])
    beside(window, "chat", "go")
    window.until("is waiting for you")
    parent += [
        call("send_subagent_input", subagent_id="1", text="y\n"),
        call("approve_subagent", subagent_id="1", decision="approve"),
        "Tried.",
    ]
    enter(window, "push it")
    window.until("Tried.")
    assert "Only the user" in model.results[-1]
    assert not (infer.workspace / "new.txt").exists()
    wait_until(lambda: "y yes" in screen(window, "%2"))
    window.keys("-t", "%2", "y")
    wait_until((infer.workspace / "new.txt").exists)


def test_it_inherits_mode_deny_rules_and_outside_text_and_ends_with_its_parent(window, model, infer):
    play(model, [DELEGATE], [bash("touch allowed"), bash("mkdir denied"), "Tried."])
    enter(window, f"echo stranger | {EXECUTABLE} agent --deny 'mkdir *' go; echo status $?", "%0")
    window.until("status 0")
    assert [each.name for each in infer.workspace.iterdir()] == ["allowed"]
    (log,) = infer.home.glob(".infer/**/subagents/*/*.jsonl")
    assert "piped input" in log.read_text()
    wait_until(lambda: panes(window) == ["%0"])


def test_it_spends_from_its_parents_budget(window, model, infer):
    price = {"input_price_per_mtoken": 10_000, "output_price_per_mtoken": 0}  # a dollar a request
    infer.configure(IN_PANES | {"pricing": {"custom_prices": {"scripted": price}}})
    play(model, [DELEGATE], [bash(f"echo {step}") for step in range(9)])
    beside(window, "chat", "--max-cost", "3", "--mode", "auto", "go")
    window.until("$3.00 of $3.00")
    assert len(model.requests) == 3


def test_a_pane_that_the_user_closes_is_reported(window, model):
    play(model, [DELEGATE], [call("write", path="new.txt", content="x")])
    beside(window, "chat", "go")
    window.until("is waiting for you")
    window("kill-pane", "-t", "%2")
    window.until("Nothing more.")
    assert 'state="failed"' in model.results[0]


@pytest.mark.parametrize(("fallback", "result"), [("headless", "Errand done."), ("error", "not tmux")])
def test_outside_tmux_it_falls_back(infer, model, fallback, result):
    infer.configure({"tools": {"agent": {"mode": "interactive", "interactive": {"fallback": fallback}}}})
    play(model, [DELEGATE], ["Errand done."])
    infer("agent", "go")
    assert result in model.results[0]


def test_it_never_gets_more_tools_than_its_definition_allows(window, model, infer, tmp_path):
    configure(infer, s=small(tmp_path))
    infer("mcp", "tools")  # with its tools known, the server need not start again
    infer.configure(
        "---\nname: reader\ndescription: Reads\ntools: read\n---\nYou are a subagent.\n", "agents/reader.md"
    )
    play(model, [call("agent", agent="reader", description="the errand"), "Reported."], ["Read.", "Read again."])
    beside(window, "chat", "go")
    window.until("Reported.")
    enter(window, "/config set agent.max_turns 9", "%2")
    wait_until(lambda: "agent.max_turns = 9" in screen(window, "%2"))
    enter(window, "again", "%2")
    wait_until(lambda: "Read again." in screen(window, "%2"))
    own = [seen.tool_names for seen in model.requests if "You are a subagent" in seen.messages[0]["content"]]
    assert own == [["read"], ["read"]]
