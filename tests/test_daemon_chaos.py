from support.chaos import Chaos
from support.telegram import FakeTelegram


def test_two_daemons_lose_nothing_while_one_is_killed_again_and_again(infer, model, postgres, daemons):
    """benchmarks/daemon.py runs the same with 1,000 messages in 50 chats, and the default time for a takeover."""
    infer.env["INFER_DAEMON_TAKEOVER_SECONDS"] = "3"
    with FakeTelegram() as telegram:
        chaos = Chaos(infer, model, telegram, postgres, daemons, chats=5, each=6)
        chaos.run()
    chaos.check()
    assert chaos.kills > 1
