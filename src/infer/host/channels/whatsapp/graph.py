"""Calls to Meta's Graph API, tried again where that may help."""

import json
import secrets
from time import sleep
from urllib.parse import quote

from infer.core.cancel import Cancel
from infer.core.channels import Unavailable
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.channels.access import required
from infer.host.files.attachments import image_type
from infer.host.http import Http, HttpError, HttpRequest, is_loopback, json_bytes

SECONDS = 30
WAITS = (1, 4, 16, 64)
RATE_LIMITS = {4, 80007, 130429, 131056}  # Meta's codes, which come with the status 400
REMEDIES = {
    190: " Check channels.whatsapp.access_token.",
    131047: " A business may write only within 24 hours of the person's last message.",
}


class Graph:
    def __init__(self, settings: Settings) -> None:
        self.number = required(settings, "channels.whatsapp.phone_number_id")
        self._token = required(settings, "channels.whatsapp.access_token")
        self._url = settings["channels.whatsapp.api_url"].rstrip("/")
        self._http = Http(settings.env)

    def post(self, message: Json) -> Json:
        body = json_bytes({"messaging_product": "whatsapp", **message})
        return self._json(f"{self.number}/messages", body, "application/json")

    def upload_image(self, data: bytes) -> str:
        boundary, kind = secrets.token_hex(16), image_type(data) or "png"
        field = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = (
            f'{field}"messaging_product"\r\n\r\nwhatsapp\r\n'
            f'{field}"file"; filename="image.{kind}"\r\nContent-Type: image/{kind}\r\n\r\n'
        )
        body = head.encode() + data + f"\r\n--{boundary}--\r\n".encode()
        return str(self._json(f"{self.number}/media", body, f"multipart/form-data; boundary={boundary}")["id"])

    def download(self, media: str) -> bytes:
        url = self._json(quote(media, safe=""))["url"]
        if not (url.startswith("https://") or (is_loopback(url) and is_loopback(self._url))):
            raise InferError("WhatsApp offered the file at an address without TLS, where the token must not go.")
        return self._insist(url)

    def close(self) -> None:
        self._http.close()

    def _json(self, path: str, body: bytes | None = None, kind: str = "") -> Json:
        try:
            return dict(json.loads(self._insist(f"{self._url}/{path}", body, kind)))
        except (ValueError, TypeError):
            raise InferError("WhatsApp's answer is not JSON. Check channels.whatsapp.api_url.") from None

    def _insist(self, url: str, body: bytes | None = None, kind: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self._token}"} | ({"Content-Type": kind} if kind else {})
        waits = iter(WAITS)
        while True:
            try:
                return self._once(HttpRequest(url, headers, body))
            except HttpError as failure:
                if not (failure.passing and (wait := next(waits, 0))):
                    kind_of_error = Unavailable if failure.passing else InferError
                    raise kind_of_error(f"WhatsApp: {failure}".replace(self._token, "…")) from None
                sleep(wait)

    def _once(self, request: HttpRequest) -> bytes:
        with self._http.open(request, Cancel(), SECONDS) as response:
            status, body = response.status, response.read()
        if status == 200:
            return body
        try:
            error = json.loads(body)["error"]
            code, reason = error["code"], error["message"].rstrip(".")
        except (ValueError, TypeError, KeyError):
            code, reason = 0, f"The status was {status}"
        raise HttpError(
            f"{reason}.{REMEDIES.get(code, '')}", passing=code in RATE_LIMITS or status == 429 or status >= 500
        )
