import threading
from types import SimpleNamespace

import pytest

from infer.host.sandbox.shell import Shell
from infer.kits.a2a.tasks import Status, Task, Tasks
from support.model import Broken, Reply, bash, call


async def test_a_command_is_watched_and_cancelled_while_a_turn_runs(chat, model, workspace):
    command = "echo one-$((1+1)); until [ -e go ]; do sleep 0.02; done; echo two-$((2+2)); sleep 600"
    model.play(bash(command, background=True), Broken(Reply("Still at it"), stall=True))
    async with chat(**{"agent.mode": "yolo"}) as screen:
        await screen.enter("start it")
        await screen.enter("/tasks")
        await screen.until("command 1")
        await screen.press("enter")
        await screen.until("one-2")
        (workspace / "go").touch()
        await screen.until("two-4")
        await screen.press("ctrl+x")
        await screen.until("stopped")
        await screen.press("escape")
        await screen.until("No tasks in this list.")
        await screen.press("tab")
        assert "command 1" in screen.text
        assert screen.main.is_busy
        assert screen.main.chat.ctx.use(Shell).jobs["1"].output.read().startswith("one-2\ntwo-4\n")


@pytest.mark.parametrize("is_busy", [False, True])
async def test_a_waiting_subagent_is_answered(chat, model, is_busy):
    ready = threading.Event()
    parent = [call("agent", description="child", label="fetcher", background=True)]
    parent.append(Broken(Reply("Still at it"), stall=True) if is_busy else "Started.")
    child = [bash("echo online", escalate="network"), "It worked."]

    def step(request):
        if request.messages[1]["content"].endswith("child"):
            return ready.wait(15) and child.pop(0)
        return parent.pop(0)

    model.play(then=step)
    async with chat() as screen:
        await screen.enter("go")
        await screen.until(lambda: not parent and screen.main.is_busy == is_busy)
        ready.set()
        await screen.enter("/tasks")
        await screen.until("subagent 1  waiting")
        await screen.press("enter")
        await screen.until("Enter answer")
        assert "<subagent" not in screen.text
        await screen.press("enter")
        await screen.until("Subagent 1 (fetcher): Let")
        assert screen.app.screen is screen.main


async def test_a_remote_task_is_listed_and_cancelled(chat):
    remote = SimpleNamespace(name="translator", cancel=lambda task, cancel: Status(task, "c", "canceled"))
    async with chat() as screen:
        task = screen.main.chat.ctx.use(Tasks).all["translator", "t1"] = Task(remote, Status("t1", "c", "working"))
        await screen.enter("/tasks")
        await screen.until("A2A t1")
        await screen.press("ctrl+x")
        await screen.until("No tasks in this list.")
        assert task.state == "canceled"
