"""A strict stand-in for the Bot API, written from its documentation, and the people who write to the bot.

with FakeTelegram() as telegram:
    infer.configure(telegram.settings(), "channels.yaml")
    telegram.say("hello")
    assert telegram.wait_for("Hi")["chat"]["id"] == ALICE
"""

import json
import re
import socket
import threading
import time
from collections import defaultdict
from email import message_from_bytes, policy
from http.server import ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote

from telegram import Message, Update

from support.command import wait_until
from support.model import Handler, Http

TOKEN = "123456:token-for-the-tests"
ALICE, BOB, STRANGER = 1001, 1002, 6666
BOT = {"id": 123456, "is_bot": True, "first_name": "infer", "username": "infer_test_bot"}
TEXT_FIELDS = {"text", "caption", "url", "secret_token", "file_id", "callback_query_id", "action", "parse_mode"}
FILE_FIELDS = {
    "video": {"width": 64, "height": 64, "duration": 1},
    "video_note": {"length": 64, "duration": 1},
    "voice": {"duration": 1},
    "audio": {"duration": 1},
    "document": {},
}


class ApiError(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def demand(condition, complaint):
    if not condition:
        raise ApiError(400, f"Bad Request: {complaint}")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def fields_of(headers, raw):
    """Those of a form, URL-encoded or multipart. A file's value is bytes."""
    if not headers.get("Content-Type", "").startswith("multipart/"):
        return dict(parse_qsl(raw.decode(), keep_blank_values=True))
    form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + raw, policy=policy.HTTP)
    parts = ((part, part.get_payload(decode=True)) for part in form.iter_parts())
    return {
        part.get_param("name", header="content-disposition"): data if part.get_filename() else data.decode()
        for part, data in parts
    }


class Request(Handler):
    def do_GET(self):  # noqa: N802
        data = self.server.files.get(unquote(self.path).removeprefix(f"/file/bot{self.server.token}/files/"))
        self.answer(Http("{}", 404) if data is None else Http(data))

    def do_POST(self):  # noqa: N802
        fields = fields_of(self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        for name, value in fields.items():
            if name not in TEXT_FIELDS and isinstance(value, str) and not value.startswith("@"):
                fields[name] = json.loads(value)
        token, _, method = self.path.removeprefix("/bot").partition("/")
        try:
            self.answer(Http(json.dumps({"ok": True, "result": self.server.serve(token, method, fields)})))
        except ApiError as error:
            self.answer(Http(json.dumps(error.body), error.body["error_code"]))


class BotApi(ThreadingHTTPServer):
    """`sent` has the bot's messages as they stand now, `calls` every (method, fields), `faults` errors to come."""

    request_queue_size = 128

    def __init__(self, token=TOKEN):
        super().__init__(("127.0.0.1", 0), Request)
        self.url, self.token = f"http://127.0.0.1:{self.server_port}", token
        self.sent, self.calls, self.pending, self.faults = [], [], [], defaultdict(list)
        self.chats, self.messages, self.files, self.unanswered, self.webhook = {ALICE, BOB}, {}, {}, set(), None
        self.serial, self.changed, self.poller = count(100), threading.Condition(), None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # a poller that stops hangs up

    def serve(self, token, method, fields):
        if token != self.token:
            raise ApiError(401, "Unauthorized")
        with self.changed:
            self.calls.append((method, fields))
            if self.faults[method]:
                raise self.faults[method].pop(0)
            if not (serve := getattr(self, "api_" + re.sub("([A-Z])", r"_\1", method).lower(), None)):
                raise ApiError(404, "Not Found")
            demand("chat_id" not in fields or fields["chat_id"] in self.chats, "chat not found")
            return serve(**fields)

    def new_message(self, chat, sender, **content):
        place = {"id": chat, "type": "private" if chat > 0 else "supergroup"}
        message = {"message_id": next(self.serial), "date": int(time.time()), "chat": place, "from": sender}
        message |= {name: value for name, value in content.items() if value}
        assert not Message.de_json(message, None).api_kwargs, "the library does not know these fields"
        self.messages[chat, message["message_id"]] = message
        self.sent += [message] * (sender is BOT)
        return message

    def new_file(self, data):
        self.files[name := f"file-{next(self.serial)}"] = data
        return {"file_id": name, "file_unique_id": name, "file_size": len(data)}

    def api_get_me(self):
        return BOT

    def api_get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=()):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.pending[:] = [update for update in self.pending if update["update_id"] >= offset]
        self.poller = me = object()
        self.changed.notify_all()
        self.changed.wait_for(lambda: self.pending or self.poller is not me, timeout)
        if self.poller is not me:
            raise ApiError(409, "Conflict: terminated by other getUpdates request")
        return self.pending[:limit]

    def api_set_webhook(self, url, secret_token="x", max_connections=40, allowed_updates=()):
        demand(url.startswith("https://"), "bad webhook: An HTTPS URL must be provided for webhook")
        demand(re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token), "secret token contains unallowed characters")
        self.webhook = {"url": url, "secret_token": secret_token}
        return True

    def api_delete_webhook(self):
        self.webhook = None
        return True

    def api_send_message(
        self, chat_id, text="", entities=(), reply_parameters=None, reply_markup=None, link_preview_options=None
    ):
        self.check_text(text, entities)
        for row in (reply_markup or {}).get("inline_keyboard", ()):
            demand(
                all(each["text"] and 0 < len(each["callback_data"].encode()) <= 64 for each in row),
                "BUTTON_DATA_INVALID",
            )
        earlier = reply_parameters and self.messages.get((chat_id, reply_parameters["message_id"]))
        is_optional = not reply_parameters or reply_parameters.get("allow_sending_without_reply")
        demand(earlier or is_optional, "message to be replied not found")
        content = {"entities": entities, "reply_markup": reply_markup, "link_preview_options": link_preview_options}
        return self.new_message(chat_id, BOT, text=text, reply_to_message=quoted(earlier), **content)

    def api_edit_message_text(self, chat_id, message_id, text="", link_preview_options=None):
        self.check_text(text, ())
        demand(message := self.messages.get((chat_id, message_id)), "message to edit not found")
        demand(message["from"] is BOT, "message can't be edited")
        removed = [message.pop(name, None) for name in ("reply_markup", "entities")]
        demand(any(removed) or text != message["text"], "message is not modified")
        message["text"] = text
        return message

    def api_send_photo(self, chat_id, photo, caption=""):
        demand(len(photo) <= 10 << 20, "file is too big for a photo")
        demand(units(caption) <= 1024, "message caption is too long")
        return self.new_message(chat_id, BOT, caption=caption, photo=[self.new_file(photo) | {"width": 9, "height": 9}])

    def api_send_document(self, chat_id, document, caption=""):
        demand(units(caption) <= 1024, "message caption is too long")
        return self.new_message(chat_id, BOT, caption=caption, document=self.new_file(document))

    def api_send_chat_action(self, chat_id, action):
        demand(action in ("typing", "upload_photo", "upload_document"), "wrong parameter action in request")
        return True

    def api_answer_callback_query(self, callback_query_id):
        demand(callback_query_id in self.unanswered, "query is too old or query ID is invalid")
        self.unanswered.remove(callback_query_id)
        return True

    def api_get_file(self, file_id):
        demand(file_id in self.files, "invalid file_id")
        demand(len(self.files[file_id]) <= 20 << 20, "file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"files/{file_id}"}

    def check_text(self, text, entities):
        demand(text.strip(), "message text is empty")
        demand(units(text) <= 4096, "message is too long")
        edges = {units(text[:end]) for end in range(len(text) + 1)} if entities else ()
        for entity in entities:
            demand({entity["offset"], entity["offset"] + entity["length"]} <= edges, "can't parse entities")
            demand(entity["type"] != "text_link" or "." in entity["url"], "entity URL is invalid: wrong HTTP URL")


def quoted(message):
    return message and {name: value for name, value in message.items() if name != "reply_to_message"}


def person(number):
    return {"id": number, "is_bot": False, "first_name": f"User {number}"}


class FakeTelegram(BotApi):
    """A private chat has its user's id, and a group a negative one."""

    def settings(self, **changes):
        """For channels.yaml."""
        own = {"enabled": True, "bot_token": self.token, "api_url": self.url, "messages_per_second": 0}
        return {"telegram": own | {"allowed_users": [ALICE, BOB]} | changes}

    def say(self, text, user=ALICE, chat=None, **content):
        with self.changed:
            self.chats.add(chat or user)
            return self.queue(message=self.new_message(chat or user, person(user), text=text, **content))["message"]

    def reply(self, to, text, user=ALICE):
        return self.say(text, user, to["chat"]["id"], reply_to_message=quoted(to))

    def send_file(self, kind, data, name="", caption="", user=ALICE, **content):
        """`kind` is photo, video, video_note, voice, audio or document."""
        file = self.new_file(data) | ({"file_name": name} if name else {})
        if kind == "photo":
            file = [self.new_file(b"thumbnail") | {"width": 90, "height": 90}, file | {"width": 800, "height": 800}]
        return self.say(
            "", user, caption=caption, **{kind: file if kind == "photo" else file | FILE_FIELDS[kind]}, **content
        )

    def press(self, message, label, user=ALICE):
        """The first button whose label holds `label`."""
        value = next(value for text, value in self.buttons(message).items() if label in text)
        with self.changed:
            self.unanswered.add(name := str(next(self.serial)))
            query = {"id": name, "from": person(user), "chat_instance": "1", "message": dict(message), "data": value}
            return self.queue(callback_query=query)

    def queue(self, **content):
        update = {"update_id": next(self.serial), **content}
        assert not Update.de_json(update, None).api_kwargs, "the library does not know these fields"
        self.pending.append(update)
        self.changed.notify_all()
        return update

    def buttons(self, message):
        rows = message.get("reply_markup", {}).get("inline_keyboard", ())
        return {button["text"]: button["callback_data"] for row in rows for button in row}

    def texts(self, chat=ALICE):
        return [each.get("text", each.get("caption", "")) for each in self.sent if each["chat"]["id"] == chat]

    def wait_for(self, text, chat=ALICE, seconds=15):
        """The bot's first message to the chat that holds `text`."""

        def found():
            return next(
                (each for each in self.sent if each["chat"]["id"] == chat and text in each.get("text", "")), None
            )

        return wait_until(found, seconds)

    def called(self, method):
        return [fields for name, fields in self.calls if name == method]
