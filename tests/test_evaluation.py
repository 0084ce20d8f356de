"""The evaluation: its tasks can be failed and solved, and its counts are right."""

import json
import shutil
import subprocess
import sys

import pytest

from evaluation.room import PROJECT, Room
from evaluation.tasks import tasks_of
from support.command import need, read_jsonl
from support.model import Http, bash


@pytest.fixture(autouse=True)
def _programs():
    need(all(map(shutil.which, ("bwrap", "git", "jq", "make"))), "bubblewrap, git, jq and make are not all installed")


@pytest.mark.parametrize("task", tasks_of(), ids=lambda task: task.name)
def test_a_check_fails_until_the_task_is_solved(task):
    verdicts = []
    for work in ("true", task.solution):
        with Room() as room:
            task.lay_out(room)
            room.bash(work, 60).check_returncode()
            verdicts.append(task.is_solved(room))
    assert verdicts == [False, True]


def test_a_third_of_the_tasks_is_set_aside():
    assert len(tasks_of(["held-out"])) * 3 == len({task.name for task in tasks_of()}) >= 30


def test_an_agent_sees_no_solutions_and_writes_only_in_its_room():
    with Room() as room:
        assert room.bash(f"ls {PROJECT}/evaluation/tasks", 60).stdout == ""
        assert room.bash(f"touch {PROJECT}/written", 60).returncode != 0


def test_each_agent_is_judged_counted_and_held_to_its_allowance(infer, model, tmp_path):
    call = {"id": "1", "function": {"name": "bash", "arguments": '{"command": "true"}'}}
    whole = {"choices": [{"message": {"tool_calls": [call]}}], "usage": {"prompt_tokens": 7, "completion_tokens": 1}}
    model.play(bash("grep ERROR app.log > errors.txt"), "Saved.", *[Http(json.dumps(whole))] * 9)
    arguments = ["--url", model.url, "--model", "scripted", "--only", "error-lines", "--requests", "3"]
    command = [sys.executable, "-m", "evaluation", "infer", "bare", *arguments, "--record", tmp_path / "runs"]
    done = subprocess.run(command, cwd=PROJECT, env=infer.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    runs = [
        [run[key] for key in ("agent", "solved", "requests", "input", "output")]
        for run in read_jsonl(tmp_path / "runs")
    ]
    assert runs == [["infer", True, 2, 200, 20], ["bare", False, 3, 21, 3]]
    assert "1 of 1" in done.stdout
    assert "0 of 1" in done.stdout
