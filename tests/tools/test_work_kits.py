"""Background jobs, the to-do list and questions."""

import pexpect

from infer.core.log import Log
from infer.core.messages import user
from infer.core.todos import todos_of
from support.model import bash, call

PLAN = [{"content": "Read", "status": "completed"}, {"content": "Fix", "status": "in_progress"}]
QUESTION = call("ask_user", question="Which?", options=[{"label": "Red"}, {"label": "Blue", "description": "calm"}])


def test_a_job_is_read_listed_and_stopped(infer, model):
    model.play(
        bash("echo noise; echo ready; sleep 600", background=True),
        call("bash_output", bash_id=1, filter="rea.y", wait=30),
        call("bash_output", bash_id="1"),
        call("list_shells"),
        call("kill_shell", shell_id="1"),
        call("bash_output", bash_id="2"),
        call("bash_output", bash_id="1", filter="("),
    )
    infer("agent", "serve")
    started, first, second, listed, stopped, unknown, invalid = model.results
    assert "bash_output" in started
    assert first == "ready\n[Job 1: running]"
    assert second == "[No new output.]\n[Job 1: running]"
    assert "running  echo noise" in listed
    assert stopped == "Job 1: stopped"
    assert unknown == "There is no job 2. Jobs: 1."
    assert "not a valid regex" in invalid


def test_waiting_for_a_job_ends_with_its_status(infer, model):
    model.play(bash("sleep 0.2; echo late; exit 4", background=True), call("bash_output", bash_id="1", wait=30))
    infer("agent", "build")
    assert model.results[1] == "late\n[Job 1: finished, exit status 4]"


def test_the_user_lists_and_stops_jobs(infer, model):
    model.play(bash("sleep 600", background=True))
    shown = infer("repl", "--mode", "auto", stdin="/shells\nserve\n/shells\n/shells kill 1\n").stdout
    assert all(text in shown for text in ("No background jobs.", "running  sleep 600", "Job 1: stopped"))


def test_the_pipe_does_not_name_tools_that_it_lacks(infer, model):
    model.play(bash("true", background=True))
    infer("go")
    assert "bash_output" not in model.results[0]


def test_the_to_do_list_survives_a_resume(infer, model):
    model.play(call("todo", todos=PLAN), call("todo", todos=[{"content": "Bad", "status": "soon"}]))
    infer("agent", "work")
    assert model.results[0] == "1 of 2 done."
    assert "[x] Read\n[>] Fix\n" in infer("repl", "-c", stdin="/todos\n").stdout


def test_the_to_do_list_follows_a_rewind():
    log = Log([user("one"), {"role": "tool", "todos": [*PLAN, 7]}, user("two"), {"role": "tool", "todos": []}])
    assert todos_of(log) == []
    log.append(log.rewind_note(2))
    assert todos_of(log) == PLAN


def test_the_user_picks_an_option(infer, model):
    model.play(QUESTION)
    terminal = infer.on_terminal("repl", "paint it")
    terminal.expect("own words: ")
    terminal.sendline("2")
    terminal.expect(["All done", pexpect.EOF])
    terminal.close(force=True)
    assert model.results == ["The user answered: Blue"]


def test_with_nobody_there_the_model_is_told_to_go_on(infer, model):
    model.play(QUESTION)
    infer("repl", stdin="paint it\n")
    assert "best judgement" in model.results[0]


def test_questions_are_offered_only_in_chat_and_can_be_switched_off(infer, model):
    infer("repl", stdin="hi\n")
    infer("repl", "--no-ask", stdin="hi\n")
    infer("agent", "hi")
    assert ["ask_user" in request.tool_names for request in model.requests] == [True, False, False]
