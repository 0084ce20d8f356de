import json

from infer.core.log import INTERRUPTED
from support.chaos import Chaos
from support.command import wait_until
from support.model import bash
from support.telegram import FakeTelegram


def test_two_daemons_lose_nothing_while_one_is_killed_again_and_again(infer, model, postgres, daemons):
    """`python -m benchmarks --compare daemon chaos` has 1,000 messages in 50 chats, and the default takeover time."""
    infer.env["INFER_DAEMON_TAKEOVER_SECONDS"] = "3"
    with FakeTelegram() as telegram:
        chaos = Chaos(infer, model, telegram, postgres, daemons, chats=5, each=6)
        chaos.run()
    chaos.check()
    assert chaos.kills > 1


def test_a_turn_that_sigterm_cuts_off_is_answered_by_the_next_daemon(infer, model, daemons):
    infer.env |= {"INFER_DAEMON_GRACE_SECONDS": "0", "INFER_CHANNELS_REQUIRE_APPROVAL": "false"}
    model.play(bash("touch begun; sleep 100"), then="It was cut off.")
    with FakeTelegram() as telegram:
        infer.configure(telegram.settings(), "channels.yaml")
        first = daemons()
        telegram.say("go")
        wait_until(lambda: list(infer.home.rglob("begun")))
        assert first.stop() == 0
        daemons()
        telegram.wait_for("It was cut off.")
    assert "Stopped." not in telegram.texts()
    assert any(INTERRUPTED in str(request.raw) for request in model.requests)
    assert all(json.loads(line) for line in first.lines)
    assert telegram.token not in first.stderr
