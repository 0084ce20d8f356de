"""What requests cost, and the limits on it, through the command."""

import json
import subprocess
import sys
from datetime import date, timedelta

import pytest

from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.core.usage import totals
from infer.host.settings.load import load
from infer.host.spending import Ledger
from support.command import read_jsonl, write
from support.model import Reply, bash

# A scripted reply is 100 tokens in and 10 out, so these make it cost $0.10 + $0.10.
PRICES = {"input_price_per_mtoken": 1000, "output_price_per_mtoken": 10000}
BILL = {"model": "m", "usage": {"input": 1, "output": 1}, "cost": {"input": 0.25, "output": 0.25}}


@pytest.fixture
def priced(infer):
    infer.configure({"pricing": {"custom_prices": {"scripted": PRICES}}})
    return infer


def spending(infer, *flags):
    return json.loads(infer("cost", "--format", "json", *flags).stdout)


def test_a_reply_is_logged_with_its_cost(priced):
    priced("-S", "log.log", "hi")
    assert read_jsonl(priced.workspace / "log.log")[-1]["cost"] == {"input": 0.1, "output": 0.1}


def test_unsaved_runs_count_too_and_an_unknown_price_is_not_zero(priced):
    priced("--no-save", "hi")
    priced("-m", "mystery", "hi")
    assert [(row["model"], row["cost"]) for row in spending(priced)] == [("mystery", None), ("scripted", 0.2)]
    assert priced("cost").stdout.splitlines()[-1].split() == ["Total", "2", "200", "0", "20", "$0.20", "+", "unknown"]


def test_missing_usage_is_estimated_and_marked(priced, model):
    model.play(Reply("Some words.", usage=None))
    priced("hi")
    assert spending(priced)[0]["estimated"] == 1
    assert "~$" in priced("cost").stdout


def test_max_cost_stops_before_the_next_request(priced, model):
    model.play(then=bash("true"))
    said = priced("--max-cost", "0.6", "go", status=1).stderr
    assert "$0.60 of $0.60" in said
    assert "--max-cost" in said
    assert len(model.requests) == 3


def test_the_default_limit_stops_a_runaway_and_zero_lifts_it(priced, model):
    costly = Reply(calls=[("bash", {"command": "true"})], usage={"prompt_tokens": 30_000, "completion_tokens": 1})
    model.play(costly)
    assert "$25.00" in priced("go", status=1).stderr
    model.play(costly)
    assert priced("--max-cost", "0", "go").stdout == "All done.\n"


def test_the_daily_cap_spans_processes_but_not_days(priced, model):
    yesterday = date.today() - timedelta(1)
    write(priced.home / f".infer/spending/{yesterday}.log", json.dumps(BILL | {"day_total": 0.5}) + "\n")
    cap = {"INFER_BUDGET_DAILY_CAP": "0.3"}
    priced("one", env=cap)
    priced("two", env=cap)
    assert "budget.daily_cap" in priced("three", env=cap, status=1).stderr
    assert len(model.requests) == 2
    assert [len(spending(priced, "--days", days)) for days in (1, 2, 10**9)] == [1, 2, 2]


def test_a_chosen_limit_that_cannot_hold_is_pointed_out_once(infer, model):
    assert infer("hi").stderr == ""
    model.play(bash("true"))
    assert infer("--max-cost", "1", "hi").stderr.count("cannot be enforced") == 1


def test_a_ledger_that_cannot_be_written_stops_only_a_run_with_a_daily_cap(priced, model):
    write(priced.home / ".infer/spending", "a file is in the way")
    assert priced("hi").stderr == ""
    assert "Make it writable" in priced("hi", env={"INFER_BUDGET_DAILY_CAP": "5"}, status=1).stderr
    assert len(model.requests) == 1


@pytest.mark.parametrize("words", ["--max-cost=-1 hi", "--max-cost lots hi", "cost --days 0", "cost --days x"])
def test_a_wrong_amount_is_wrong_usage(infer, model, words):
    assert len(infer(*words.split(), status=2).stderr.splitlines()) == 1
    assert not model.requests


def test_a_request_asked_aside_is_counted_by_a_note(priced):
    class Quiet:
        def show(self, event):
            pass

    with Agent(load(priced.workspace, priced.env), PIPE, Quiet()) as agent:
        agent.ctx.ask_model("", "a title, please")
        assert totals(agent.ctx.log.entries).text() == "1 request, 100 in, 10 out, cost $0.20"
        assert agent.ctx.log.context == []


def listed_cost(ledger):
    return sum(used.cost for _, models in ledger.since("") for used in models.values())


def test_twenty_writers_lose_nothing(home):
    script = f"from infer.host.spending import Ledger, Path\nfor _ in range(50): Ledger(Path()).record({BILL})"
    writers = [subprocess.Popen([sys.executable, "-c", script], cwd=home) for _ in range(20)]
    assert {writer.wait() for writer in writers} == {0}
    assert Ledger(home).spent_today() == listed_cost(Ledger(home)) == 500


@pytest.mark.parametrize(
    "damage", [b'{"time": 1, "mod', b"\0" * 5000, b'[]\n{"day_total": "x"}\n'], ids=["torn", "zeros", "foreign"]
)
def test_a_damaged_line_costs_the_ledger_nothing_else(home, damage):
    ledger = Ledger(home)
    ledger.record(BILL)
    (path,) = ledger.folder.iterdir()
    path.write_bytes(path.read_bytes() + damage)
    ledger.record(BILL)
    assert ledger.spent_today() == listed_cost(ledger) == 1
