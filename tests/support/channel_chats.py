"""A daemon that answers on a fake Telegram."""

import json

import pytest

from support.command import wait_until
from support.telegram import ALICE, FakeTelegram

QUICK = {"INFER_DAEMON_TAKEOVER_SECONDS": "2", "INFER_DAEMON_GRACE_SECONDS": "0"}


class Phone(FakeTelegram):
    def talk(self, text, user=ALICE, chat=None, to=None):
        """The bot's answer."""
        return self.answer_to(self.reply(to, text, user) if to else self.say(text, user, chat))

    def answers_to(self, message):
        return [
            each for each in self.sent if each.get("reply_to_message", {}).get("message_id") == message["message_id"]
        ]

    def answer_to(self, message):
        return wait_until(lambda: self.answers_to(message), 40)[0]


@pytest.fixture
def phone(infer, daemons):
    """`phone.connect(...)` starts a daemon."""

    def connect(users=(ALICE,), env=None, **channels):
        infer.configure(phone.settings(allowed_users=list(users)) | channels, "channels.yaml")
        return daemons(env=QUICK | (env or {}))

    with Phone() as phone:
        phone.connect = connect
        yield phone


def heard(model):
    return json.dumps(model.requests[-1].messages)
