import threading
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest

import infer as library
from infer.core.errors import Cancelled
from support.command import wait_until
from support.model import LAST_WORD, Broken, Http, Reply, bash, call


@pytest.fixture
def options(infer):
    return {"env": infer.env, "workspace": infer.workspace}


class Stop(TypedDict):
    city: str
    nights: NotRequired[int]


def book(stops: list[Stop], seat: Literal["aisle", "window"] = "aisle", budget: Annotated[float | None, "EUR"] = None):
    """Book a trip."""
    return {"stops": stops, "seat": seat, "budget": budget}


def test_a_plain_function_is_a_tool(model, options):
    model.play(call("book", stops='[{"city": "Brno", "nights": "2"}]', seat="", budget=5), call("book", stops=[{}]))
    assert library.run("go", tools=[book], **options) == LAST_WORD
    assert model.results[0] == '{"stops": [{"city": "Brno", "nights": 2}], "seat": "aisle", "budget": 5.0}'
    assert "stops[0] must have: city" in model.results[1]
    stop = {"type": "object", "properties": {"city": {"type": "string"}, "nights": {"type": "integer"}}}
    assert model.requests[0].body["tools"][-1]["function"]["parameters"]["properties"] == {
        "stops": {"type": "array", "items": stop | {"required": ["city"]}},
        "seat": {"type": "string", "enum": ["aisle", "window"]},
        "budget": {"type": "number", "description": "EUR"},
    }


def test_a_tool_that_raises_tells_the_model(model, options):
    def divide(a: int, b: int):
        return a / b

    model.play(call("divide", a=1, b=0))
    library.run("go", tools=[divide], **options)
    assert model.results == ["ZeroDivisionError: division by zero"]


def test_calls_that_change_nothing_run_together_and_answer_in_order(model, options):
    together = threading.Barrier(3, timeout=20)

    @library.tool(library.Effect.READS)
    def meet(name: str):
        together.wait()
        return name

    model.play(Reply(calls=[("meet", {"name": name}) for name in "abc"]))
    library.run("go", tools=[meet], **options)
    assert model.results == ["a", "b", "c"]


def test_events_stream(model, options):
    model.play(bash("true"), "Hello, world")
    events = list(library.stream("go", **options))
    assert "".join(event.text for event in events if isinstance(event, library.events.Text)) == "Hello, world"
    assert [event.call.name for event in events if isinstance(event, library.events.CallStarted)] == ["bash"]


def test_a_failure_is_raised_from_the_stream(model, options):
    model.play(Http('{"error": "nope"}', 400))
    with pytest.raises(library.InferError, match="nope"):
        list(library.stream("go", **options))


def test_leaving_a_stream_closes_the_connection(model, options):
    model.play(Broken(Reply("never finished"), stall=True))
    events = library.stream("go", **options)
    next(event for event in events if isinstance(event, library.events.Text))
    events.close()
    assert model.hung_up.wait(10)


def test_cancel_from_another_thread_ends_a_command_and_the_conversation_goes_on(model, options, workspace):
    model.play(bash("touch started; sleep 600"), "again")
    with library.Agent(**options) as agent:
        threading.Thread(target=lambda: wait_until((workspace / "started").exists) and agent.cancel()).start()
        with pytest.raises(Cancelled):
            agent.run("go")
        assert agent.run("go on") == "again"
    assert "may have partly run" in model.results[0]
