"""Two daemons on one PostgreSQL answer many Telegram chats, while one of them is killed again and again."""

import re
import time
from collections import Counter

from support.command import wait_until
from support.model import bash
from support.telegram import ALICE, BOB

FIRST_CHAT = 2000
EVERY_NTH_RUNS_A_COMMAND = 4


def tag_of(request):
    """The tag of the latest message. Requests for other things, such as titles, have no tools."""
    said = " ".join(str(message["content"]) for message in request.messages if message["role"] == "user")
    return re.findall(r"tag-[\w-]+", said)[-1] if request.tool_names else ""


def result_in(request):
    """What the model is told of the command that it has just asked for, if it has."""
    latest = next((message for message in reversed(request.messages) if message["role"] != "user"), {})
    return latest["content"] if latest.get("role") == "tool" else None


class Chaos:
    def __init__(self, infer, model, telegram, postgres, start, *, chats, each):
        self._infer, self._telegram, self._start = infer, telegram, start
        self.tags = {chat: [f"tag-{chat}-{n}" for n in range(each)] for chat in range(FIRST_CHAT, FIRST_CHAT + chats)}
        self.reported = {}  # by tag, what the model was told of its command
        self.kills = 0
        self._pressed = set()
        infer.configure({"storage": {"type": "postgres", "postgres": {"url": postgres}}})
        infer.configure(telegram.settings(allowed_users=[ALICE, BOB, *self.tags]), "channels.yaml")
        model.play(then=self._think)

    def run(self):
        self._cut_off_a_command_and_a_question()
        for tags in zip(*self.tags.values(), strict=True):
            for chat, tag in zip(self.tags, tags, strict=True):
                self._telegram.say(tag, chat)
        while not self._is_done():
            self._serve_until_killed(self._start())
        self._telegram.press(self._question, "Approve", BOB)
        self._telegram.wait_for("answer tag-pending", BOB, 60)

    def check(self):
        answers = {chat: self._answers(chat) for chat in self.tags}
        assert {chat: list(dict.fromkeys(tags)) for chat, tags in answers.items()} == self.tags
        assert all(tags == sorted(tags, key=self.tags[chat].index) for chat, tags in answers.items())
        runs = self.runs()
        assert set(runs.values()) == {1}, runs.most_common(3)
        assert {tag for tag, result in self.reported.items() if "ran-to-its-end" in result} <= set(runs)
        assert all("ran-to-its-end" in result or "interrupted" in result for result in self.reported.values())
        assert "interrupted" in self.reported["tag-endless"]
        assert "ran-to-its-end" in self.reported["tag-pending"]

    def runs(self):
        return Counter(tag for file in self._infer.home.parent.rglob("runs.txt") for tag in file.read_text().split())

    def repeated_answers(self):
        return sum(len(self._answers(chat)) - len(tags) for chat, tags in self.tags.items())

    def _cut_off_a_command_and_a_question(self):
        doomed = self._start()
        self._telegram.say("tag-endless", ALICE)
        self._telegram.say("tag-pending", BOB)
        wait_until(lambda: self._approve() or self.runs(), 60)
        self._question = wait_until(lambda: next((m for m in self._questions() if m["chat"]["id"] == BOB), None))
        self.survivor = self._start()
        doomed.kill()
        killed, self.kills = time.monotonic(), 1
        self._telegram.wait_for("answer tag-endless", ALICE, 60)
        self.takeover_seconds = time.monotonic() - killed

    def _serve_until_killed(self, doomed):
        def has_done_enough():
            self._approve()
            assert self.survivor.process.poll() is None, self.survivor.stderr
            return len(doomed.logged("Job done")) > len(self.tags) or self._is_done()

        wait_until(has_done_enough, 90)
        doomed.kill()
        self.kills += 1

    def _think(self, request):
        if not (tag := tag_of(request)):
            return "A title"
        if result := result_in(request):
            self.reported[tag] = result
        elif not tag[-1].isdigit() or int(tag.rpartition("-")[2]) % EVERY_NTH_RUNS_A_COMMAND == 1:
            return bash(f"echo {tag} >> runs.txt; sleep {100 if tag == 'tag-endless' else 0.1}; echo ran-to-its-end")
        return f"answer {tag}"

    def _questions(self):
        return [message for message in self._telegram.sent if "reply_markup" in message]

    def _approve(self):
        with self._telegram.changed:
            for question in self._questions():
                if question["chat"]["id"] != BOB and question["message_id"] not in self._pressed:
                    self._pressed.add(question["message_id"])
                    self._telegram.press(question, "Approve", question["chat"]["id"])

    def _answers(self, chat):
        return re.findall(r"answer (tag-[\w-]+)", " ".join(self._telegram.texts(chat)))

    def _is_done(self):
        return all(tags[-1] in self._answers(chat) for chat, tags in self.tags.items())
