import threading

import pytest

from infer.app.agent import Agent
from infer.app.profiles import PAIR
from infer.core.errors import Cancelled
from infer.fronts.lines import Lines
from infer.fronts.pair.watch import Watch
from infer.host.settings.load import load
from support.command import wait_until
from support.model import Http, Reply
from support.pair import QUIET, beside, enter, inside, open_shell


@pytest.fixture
def watching(infer, tmux):
    infer.configure(QUIET | {"pair": {"wait_interval": 0.3}})
    open_shell(tmux)
    beside(tmux, "pair")
    tmux.until("scripted")
    enter(tmux, "/watch spot typos")
    tmux.until("Watching the panes")
    return tmux


def test_it_asks_once_for_each_change_and_keeps_only_comments(watching, model):
    model.play("NO_COMMENT", Reply("You meant git.", calls=[("pane_run", {"command": "touch x"})]), "Hello.")
    enter(watching, "echo harmless", "%0")
    wait_until(lambda: model.requests)
    enter(watching, "gti status", "%0")
    watching.until("You meant git.")
    enter(watching, "thanks")
    watching.until("Hello.")
    silent, spoken, chatted = model.requests
    assert all(b"spot typos" in look.raw and not look.tool_names for look in (silent, spoken))
    assert b"harmless" not in spoken.raw
    assert [each for each in chatted.messages if each["role"] == "assistant"] == [
        {"role": "assistant", "content": "You meant git."}
    ]
    assert "NO_COMMENT" not in watching.text


def test_a_pane_that_never_settles_is_looked_at_all_the_same(watching, model):
    model.play(then="It is counting.")
    enter(watching, "i=0; while :; do echo $((i++)); sleep 0.01; done", "%0")
    watching.until("It is counting.")
    assert b"spot typos" in model.requests[0].raw


def test_a_message_typed_during_a_look_is_answered(watching, model):
    typed = threading.Event()
    model.play(lambda seen: typed.wait(20) and "NO_COMMENT", "Hello.")
    enter(watching, "true", "%0")
    wait_until(lambda: model.requests)
    enter(watching, "are you there")
    watching.until("are you there")
    typed.set()
    watching.until("Hello.")
    assert b"are you there" in model.requests[1].raw


def test_escape_ends_it_and_an_idle_watch_has_asked_nothing(watching, model):
    wait_until(lambda: "Working" not in watching.text)
    watching.keys("Escape")
    watching.until("No longer watching.")
    assert not model.requests


def test_a_failed_request_ends_it(watching, model):
    model.play(then=Http('{"error": {"message": "no such model"}}', 400))
    enter(watching, "true", "%0")
    watching.until("no such model")
    assert "No longer watching." in watching.text


def test_idle_panes_are_never_worth_a_look(infer, tmux, monkeypatch):
    open_shell(tmux)
    settings = load(infer.workspace, infer.env | inside(tmux), {"pair.wait_interval": 0})
    with Agent(settings, PAIR, Lines()) as agent:
        watch, glances = Watch(agent.ctx, "anything"), iter(range(70))

        def glance(seconds):
            if next(glances, None) is None:
                raise Cancelled

        monkeypatch.setattr(watch.stop, "sleep", glance)
        with pytest.raises(Cancelled):
            next(watch.moments())
