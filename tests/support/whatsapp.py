"""A strict stand-in for the Cloud API, written from its documented limits, and the people who write to the number."""

import hmac
import json
import socket
import threading
from http.server import ThreadingHTTPServer
from itertools import count

from support.channels import post
from support.command import wait_until
from support.model import Handler, Http
from support.telegram import fields_of, free_port

ALICE, STRANGER = "420777000111", "15550006666"
NUMBER, TOKEN, SECRET, VERIFY = "555", "graph-token-for-the-tests", "app-secret-for-the-tests", "verify-word"


def error(code, message, status=400):
    return Http(json.dumps({"error": {"message": message, "type": "OAuthException", "code": code}}), status)


def choices(message):
    action = message["interactive"]["action"]
    if message["interactive"]["type"] == "button":
        return [button["reply"] for button in action["buttons"]]
    return [row for section in action["sections"] for row in section["rows"]]


class Request(Handler):
    def serve(self):
        raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            return self.answer(error(190, "Invalid OAuth access token", 401))
        try:
            result = (
                self.server.faults.pop(0) if self.server.faults else self.server.serve(self.path, self.headers, raw)
            )
        except (AssertionError, KeyError) as fault:
            result = error(100, f"Invalid parameter: {fault!r}")
        return self.answer(result if isinstance(result, Http) else Http(json.dumps(result)))

    do_GET = do_POST = serve  # noqa: N815


class FakeWhatsApp(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.url, self.webhook = f"http://127.0.0.1:{self.server_port}", f"127.0.0.1:{free_port()}"
        self.token, self.serial = TOKEN, count(1)
        self.sent, self.read, self.faults, self.files = [], [], [], {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self, **changes):
        """For channels.yaml."""
        own = {"enabled": True, "phone_number_id": NUMBER, "api_url": f"{self.url}/v23.0", "listen": self.webhook}
        keys = {"access_token": TOKEN, "app_secret": SECRET, "verify_token": VERIFY}
        return {"whatsapp": own | keys | {"allowed_users": ["+420 777 000 111"]} | changes}

    def serve(self, path, headers, raw):
        name = path.rpartition("/")[2]
        if path == f"/v23.0/{NUMBER}/messages":
            return self.take(json.loads(raw))
        if path == f"/v23.0/{NUMBER}/media":
            fields = fields_of(headers, raw)
            assert fields["messaging_product"] == "whatsapp"
            return {"id": self.new_file(fields["file"])}
        data = self.files[name]
        return Http(data) if path.startswith("/media/") else {"url": f"{self.url}/media/{name}", "file_size": len(data)}

    def take(self, message):
        assert message["messaging_product"] == "whatsapp"
        if message.get("status") == "read":
            self.read.append(message["message_id"])
            return {"success": True}
        content = message[message["type"]]
        if message["type"] == "text":
            assert 0 < len(content["body"]) <= 4096
        elif message["type"] == "image":
            assert len(self.files[content["id"]]) <= 5 << 20
            assert len(content.get("caption", "")) <= 1024
        else:
            most, longest = (3, 20) if content["type"] == "button" else (10, 24)
            assert 0 < len(content["body"]["text"]) <= 1024
            assert 0 < len({each["id"] for each in choices(message)}) == len(choices(message)) <= most
            assert all(0 < len(each["title"]) <= longest for each in choices(message))
        self.sent.append(message | {"id": f"wamid.{next(self.serial)}"})
        return {"contacts": [{"wa_id": message["to"]}], "messages": [{"id": self.sent[-1]["id"]}]}

    def new_file(self, data):
        self.files[name := str(next(self.serial))] = data
        return name

    def message(self, kind, content, user=ALICE, **more):
        return {
            "from": user,
            "id": f"wamid.{next(self.serial)}",
            "timestamp": "1800000000",
            "type": kind,
            kind: content,
        } | more

    def notify(self, secret=SECRET, number=NUMBER, **value):
        """The status with which the webhook answered."""
        change = {"field": "messages", "value": {"metadata": {"phone_number_id": number}, **value}}
        body = json.dumps({"object": "whatsapp_business_account", "entry": [{"changes": [change]}]}).encode()
        signed = {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}
        wait_until(self.is_listened_to)
        return post(self.webhook, body, signed if secret else {})[0]

    def is_listened_to(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(self.webhook.partition(":")[2]))) == 0

    def say(self, text, user=ALICE, **how):
        return self.notify(messages=[self.message("text", {"body": text}, user)], **how)

    def press(self, message, label, user=ALICE):
        kind = f"{message['interactive']['type']}_reply"
        content = {"type": kind, kind: next(each for each in choices(message) if label in each["title"])}
        return self.notify(messages=[self.message("interactive", content, user, context={"id": message["id"]})])

    def texts(self):
        return [each["text"]["body"] for each in self.sent if each["type"] == "text"]
