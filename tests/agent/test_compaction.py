"""A conversation never outgrows the window, and what leaves the context can be found again."""

import json
import re
from itertools import pairwise
from types import SimpleNamespace

import pytest

from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.host.meter import context_use
from infer.host.settings.load import load
from infer.rules.compaction import compact
from support.command import read_jsonl, write
from support.model import Http, Reply, bash, call

WINDOW = 8000


def too_long(message="the request exceeds the available context size"):
    return Http(json.dumps({"error": {"message": message}}), 400)


def is_summary_request(request):
    return "transcript" in request.messages[0]["content"]


def serve(model, *steps, summary="Work went on."):
    """Like a real server, it refuses a request that is larger than its window."""
    script = iter(steps)

    def answer(request):
        if (size := len(request.raw) // 4) > WINDOW:
            model.refused += 1
            return too_long(f"This model's maximum context length is {WINDOW} tokens. You requested {size} tokens.")
        return summary if is_summary_request(request) else next(script, "All done.")

    model.refused = 0
    model.play(then=answer)


def assert_paired(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] == waiting.pop(0)
        else:
            assert not waiting
            waiting = [each["id"] for each in message.get("tool_calls", ())]
    assert not waiting


def notes(infer):
    return [entry["note"] for entry in read_jsonl(infer.workspace / "log.jsonl") if "loads" in entry]


def chat(infer, *texts, **first):
    """A conversation in which the user and the model took turns."""
    entries = [{"role": ["user", "assistant"][at % 2], "content": text} for at, text in enumerate(texts)]
    entries[2] |= first
    write(infer.workspace / "log.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))


def long_chat(infer, messages=40, **first):
    chat(infer, *(f"message {at} " + "word " * 200 for at in range(messages)), **first)


@pytest.fixture
def run(infer):
    return lambda *args, **options: infer("-S", "log.jsonl", "-n", 600, *args, **options)


@pytest.fixture
def small(infer, model):
    infer.without_model()
    entry = {"provider": "openai-compatible", "model": "scripted", "base_url": model.url, "context_size": WINDOW}
    infer.configure({"models": {"small": entry}, "default_model": "small"})


def test_five_hundred_steps_fit_in_a_small_window_and_the_third_can_be_recalled(infer, model, run, small):
    write(infer.workspace / "fact", "filler\n" * 60 + "The deploy code is tangerine-4471.\n" + "filler\n" * 60)
    steps = [bash("cat fact" if at == 2 else f"seq {at} {at + (600 if at < 30 else 100)}") for at in range(499)]
    serve(model, *steps, call("recall", query="deploy code"))
    done = run("Count, please.", timeout=120)
    assert (done.stdout, model.refused) == ("All done.\n", 0)
    assert "tangerine-4471" in model.results[-1]
    requests = [request for request in model.requests if not is_summary_request(request)]
    assert b"tangerine" not in requests[-2].raw
    assert requests[0].tool_names == ["bash"]
    breaks = 0
    for before, after in pairwise(requests):
        assert_paired(after.messages)
        assert after.messages[1]["content"] == "Count, please."
        if not after.raw.startswith(before.raw[: before.raw.rindex(b"]")]):
            breaks += 1
            assert after.tool_names == ["bash", "recall"]
    assert breaks == done.stderr.count("Compacted the context") < 50
    assert notes(infer)[0] == "mask"
    summaries = [request for request in model.requests if is_summary_request(request)]
    assert "Work went on." in summaries[1].messages[1]["content"]
    assert not summaries[0].tool_names


def test_a_compacted_conversation_resumes_with_the_same_bytes(infer, model, run, small):
    long_chat(infer)
    serve(model)
    run("first")
    before = model.requests[-1].raw
    assert run("second").stderr == ""
    assert model.requests[-1].raw.startswith(before[: before.rindex(b"]")])


def test_the_providers_count_is_believed_when_it_is_higher(infer, model, run, small):
    full = Reply(calls=[("bash", {"command": "echo"})], usage={"prompt_tokens": 7000, "completion_tokens": 5})
    serve(model, bash("seq 200"), bash("seq 200"), full, bash("echo"))
    assert run("go").stderr.count("Compacted") == 1


def test_results_that_alone_overfill_the_window_are_shortened_and_can_be_read_in_pages(infer, model, run, small):
    huge = Reply(calls=[("bash", {"command": "seq 3000"})] * 4)
    serve(model, huge, call("recall", entry=2, page=2), call("recall", entry=2, page=99), call("recall", entry=0))
    run("go")
    assert model.refused == 0
    assert re.fullmatch(r"(?s)1\n2\n.*3000\n\[Shortened.*entry 2\]", model.results[0])
    assert "page 2 of 4" in model.results[4]
    assert "pages 1 to 4" in model.results[5]
    assert "not among those" in model.results[6]


def test_an_unknown_window_is_learned_from_the_first_overflow(infer, model, run):
    serve(model, *[bash("seq 600")] * 50)
    assert run("go").stdout == "All done.\n"
    assert model.refused == 1


def test_a_request_that_is_still_too_big_stops_the_run(infer, model, run):
    long_chat(infer)
    model.play(bash("echo"), then=too_long())
    assert "too big even when compacted" in run("go", status=1).stderr
    assert [is_summary_request(request) for request in model.requests] == [False, False, True, False]


@pytest.mark.parametrize("known", [True, False])
def test_a_prompt_that_cannot_fit_is_set_aside(infer, model, run, request, known):
    if known:
        request.getfixturevalue("small")
    serve(model)
    run("hello")
    error = run("read", stdin="word " * 20_000, status=1).stderr
    assert "8,000" in error
    assert model.refused == (not known)
    run("again")
    assert [message["content"] for message in model.requests[-1].messages[1:]] == ["hello", "All done.", "again"]


def test_a_prompt_that_nearly_fills_the_window_is_not_compacted_at_every_step(infer, model, run, small):
    serve(model, *[bash("echo")] * 8)
    assert run("word " * 4500).stderr == ""


@pytest.mark.parametrize("summary", [Http("{}", 400), ""], ids=["refused", "empty"])
def test_the_run_goes_on_with_excerpts_if_no_summary_comes(infer, model, run, small, summary):
    long_chat(infer)
    serve(model, summary=summary)
    done = run("go")
    assert (done.stdout, "down to excerpts" in done.stderr) == ("All done.\n", True)
    assert re.search(rb"excerpts.*message 2 ", model.requests[-1].raw)


def test_a_number_of_messages_can_be_the_limit(infer, model, run):
    infer.configure({"compact": {"max_messages": 10, "keep_recent": 2}})
    chat(infer, *"abcdefghijkl")
    serve(model)
    run("go")
    sent = [message["content"].splitlines()[-1] for message in model.requests[-1].messages[1:]]
    assert sent == ["a", "b", "Work went on.", "k", "l", "go"]


def test_a_number_of_tokens_can_be_the_limit_and_compaction_can_be_off(infer, model, run):
    long_chat(infer, 20)
    serve(model)
    run("go", env={"INFER_COMPACT_MAX_TOKENS": "4000", "INFER_COMPACT_ENABLED": "false"})
    assert notes(infer) == []
    run("go", env={"INFER_COMPACT_MAX_TOKENS": "4000"})
    assert notes(infer) == ["compaction"]


def test_recall_ranks_its_hits_and_brings_back_their_outside_mark(infer, model, run, small):
    long_chat(infer, content="The WORD for the gate is pelican. " + "x " * 900, outside="mail")
    serve(model, call("recall", query="gate word"), call("recall", query="zebra"))
    run("go")
    assert model.results[0].startswith("[entry 2, user]\nThe WORD for the gate is pelican.")
    assert len(model.results[0]) < WINDOW / 2
    assert model.results[1].startswith("Nothing")
    found = next(entry for entry in read_jsonl(infer.workspace / "log.jsonl") if entry["role"] == "tool")
    assert found["outside"] == ["mail"]


def test_compacting_on_demand_works_far_below_the_threshold(infer, model):
    chat(infer, *(f"message {at} " + "word " * 30 for at in range(6)))
    serve(model)
    settings = load(infer.workspace, infer.env | {"INFER_SESSION": "log.jsonl"})
    with Agent(settings, PIPE, SimpleNamespace(show=lambda event: None)) as agent:
        assert compact(agent.ctx, "Dwell on the gate.").endswith("summarised 5 messages.")
        assert compact(agent.ctx) == "There is nothing to compact yet."
        used, window = context_use(agent.ctx)
        assert (0 < used < 1000, window) == (True, None)
    assert model.requests[0].messages[0]["content"].endswith("Dwell on the gate.")
