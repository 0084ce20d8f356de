"""Listing in small and large mailboxes, and a digest on a slow model. Needs Dovecot. Run: python benchmarks/mail.py"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.fronts.lines import Lines
from infer.host.settings.load import load
from infer.kits.mail import imap_list_messages
from support.command import Infer
from support.dovecot import Dovecot, letter, running_dovecot
from support.mail import sign_in
from support.model import ScriptedModel

SENDERS, ROUNDS = 40, 15


def fill(infer: Infer, dovecot: Dovecot, messages: int) -> None:
    account = dovecot.account()
    for number in range(messages):
        account.deliver(letter(f"sender{number % SENDERS}@example.com"))
    sign_in(infer, account.details)


def listing(infer: Infer) -> tuple[float, float]:
    """Seconds with a login, and on the kept connection. The median leaves out Dovecot's first indexing."""
    rounds = []
    for _ in range(ROUNDS):
        with Agent(load(infer.workspace, infer.env, {}), PIPE, Lines(), kits=()) as agent:
            times = [time.perf_counter()]
            for _ in range(2):
                assert imap_list_messages.run(agent.ctx, {}).text.count("UID:") == 20
                times.append(time.perf_counter())
        rounds.append((times[1] - times[0], times[2] - times[1]))
    return median(first for first, _ in rounds), median(second for _, second in rounds)


def digest(infer: Infer, **env: str) -> float:
    start = time.perf_counter()
    assert infer("mail", env=env, timeout=120).stdout.count("Hello.") == SENDERS
    return time.perf_counter() - start


def main() -> None:
    model = ScriptedModel().start()
    model.play(then=lambda request: time.sleep(1) or "regular\nHello.")
    with tempfile.TemporaryDirectory() as folder, running_dovecot() as dovecot:
        infer = Infer(Path(folder), Path(folder), model.url)
        infer.env |= dovecot.env
        for messages in (500, 50_000):
            fill(infer, dovecot, messages)
            time.sleep(3)  # Dovecot scans a maildir anew while its last change is recent
            fresh, kept = listing(infer)
            print(f"latest 20 of {messages:>6,}: {fresh * 1000:5.1f} ms with the login, {kept * 1000:5.1f} ms after it")
        fill(infer, dovecot, SENDERS)
        together, in_turn = digest(infer), digest(infer, INFER_DIGESTS_PARALLEL="1")
        print(f"{SENDERS} senders: {together:.1f} s, against {in_turn:.1f} s one by one ({in_turn / together:.1f}x)")


if __name__ == "__main__":
    main()
