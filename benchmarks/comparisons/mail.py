"""Listing in small and large mailboxes, and a digest on a model that takes a second. Needs Dovecot."""

import time
from statistics import median

from benchmarks.scene import Scene
from benchmarks.services import mailbox
from benchmarks.timing import milliseconds
from infer.app.agent import Agent
from infer.app.profiles import PIPE
from infer.fronts.lines import Lines
from infer.kits.mail import imap_list_messages

SENDERS, ROUNDS = 40, 15


def listings(scene):
    """With a login, and on the kept connection."""

    def list_latest():
        assert imap_list_messages.run(agent.ctx, {}).text.count("UID:") == 20

    with Agent(scene.settings(), PIPE, Lines(), kits=()) as agent:
        return milliseconds(list_latest), milliseconds(list_latest)


def digest(scene, **env):
    start = time.perf_counter()
    assert scene.infer("mail", env=env, timeout=120).stdout.count("Hello.") == SENDERS
    return time.perf_counter() - start


def compare():
    for messages in (500, 50_000):
        with Scene() as scene:
            mailbox(scene, read=0, unread=messages)
            time.sleep(3)  # Dovecot scans a maildir anew while its last change is recent
            fresh, kept = map(median, zip(*(listings(scene) for _ in range(ROUNDS)), strict=True))
            yield f"latest 20 of {messages:>6,}: {fresh:5.1f} ms with the login, {kept:5.1f} ms after it"
    with Scene() as scene:
        mailbox(scene, read=0, unread=SENDERS)
        scene.model.play(then=lambda request: time.sleep(1) or "regular\nHello.")
        together, in_turn = digest(scene), digest(scene, INFER_DIGESTS_PARALLEL="1")
        yield f"{SENDERS} senders: {together:.1f} s, against {in_turn:.1f} s one by one ({in_turn / together:.1f}x)"
