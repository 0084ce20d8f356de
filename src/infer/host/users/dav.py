"""A user's CalDAV or CardDAV account. The password goes to the account's own origin and nowhere else."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError, fromstring

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Result
from infer.host.http import Http, HttpError, HttpRequest, origin
from infer.host.users.accounts import Accounts
from infer.host.web.fetch import MAX_REDIRECTS, REDIRECTS

SILENT_SECONDS = 30
NOT_IN_XML = rb"[\x00-\x08\x0b\x0c\x0e-\x1f]"  # servers pass these on, and one would spoil a whole listing


class Service(NamedTuple):
    account: str  # its key in users.yaml
    protocol: str
    collection: str  # the protocol's word for one
    data: str  # the property that holds an item's text
    media_type: str
    suffix: str


CALDAV = Service("calendar", "caldav", "calendar", "calendar-data", "text/calendar", ".ics")
CARDDAV = Service("contacts", "carddav", "addressbook", "address-data", "text/vcard", ".vcf")


class Collection(NamedTuple):
    name: str
    path: str  # like every path here, without percent-encoding


class Item(NamedTuple):
    path: str
    etag: str
    text: str


class Dav:
    """For `ctx.use`, through a subclass that names the service."""

    service: Service

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._http = Http(ctx.settings.env)
        self._accounts = ctx.use(Accounts)
        self._first_etags: dict[str, str] = {}
        self.account = self._accounts[self.service.account]
        server = str(self.account.get("server") or "")
        self._server = server if "://" in server else f"https://{server}"

    def close(self) -> None:
        self._http.close()

    @cached_property
    def collections(self) -> list[Collection]:
        if not self.account.get("server"):
            raise ToolError(f"{self._setting} is not set, and this needs a server.")
        starts = [self._server, f"/.well-known/{self.service.protocol}"]
        for start in starts if urlsplit(self._server).path.strip("/") else reversed(starts):
            if found := self._collections_from(start):
                return found
        raise ToolError(f"The server offers this user no {self.service.collection}. Check {self._setting}.")

    def named(self, name: str) -> list[Collection]:
        """Those with that name or path. An empty name stands for all."""
        wanted = name.strip().strip("/").casefold()
        return [each for each in self.collections if wanted in ("", *_names_of(each))]

    def only(self, name: str) -> Collection:
        if len(found := self.named(name)) != 1:
            choices = ", ".join(f"{each.name} ({each.path})" for each in self.collections)
            raise ToolError(f"{name!r} does not name one {self.service.collection} on the server. Choose: {choices}.")
        return found[0]

    def query(self, collection: Collection, conditions: str) -> list[Item]:
        return self._report(collection.path, "query", f"<c:filter>{conditions}</c:filter>")

    def read(self, path: str) -> Item:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or f"{folder}/" not in (each.path for each in self.collections):
            raise ToolError(f"{path} is not in this user's {self.service.account}. Use a path from a search.")
        # A GET would do, but proxies that compress it change its ETag.
        if not (found := self._report(f"{folder}/", "multiget", f"<href>{quote(path)}</href>")):
            raise ToolError(f"There is nothing at {path}. It may have been deleted; search again.")
        return found[0]

    def unchanged(self, path: str) -> Item:
        """The item, if it is as the model last read it, or else as an approval showed it."""
        item = self.read(path)
        seen = (entry["etags"][path] for entry in reversed(self._ctx.log.live) if path in entry.get("etags", ()))
        if item.etag != (next(seen, None) or self._first_etags.setdefault(path, item.etag)):
            raise _conflict(path)
        return item

    def create(self, collection: Collection, uid: str, text: str) -> Item:
        return self._put(f"{collection.path}{uid}{self.service.suffix}", text, {"If-None-Match": "*"})

    def replace(self, item: Item, text: str) -> Item:
        return self._put(item.path, text, {"If-Match": item.etag})

    def delete(self, item: Item) -> Result:
        self._change("DELETE", item.path, {"If-Match": item.etag})
        return Result(f"Deleted {item.path}.")

    @property
    def _setting(self) -> str:
        return f"{self.service.account}.server in ~/.infer/users.yaml"

    def _collections_from(self, start: str) -> list[Collection]:
        places = [start]
        for step in ("<current-user-principal/>", f"<c:{self.service.collection}-home-set/>"):
            answers = self._properties(places[0], step, depth=0)
            places = [urljoin(url, href) for url, each in answers for href in _linked(each)] or places
        wanted = "<resourcetype/><displayname/><c:supported-calendar-component-set/>"
        return [
            Collection(each.findtext(".//{*}displayname") or path.split("/")[-2], path)
            for place in places
            for _, each in self._properties(place, wanted, depth=1)
            if each.find(f".//{{*}}resourcetype/{{*}}{self.service.collection}") is not None
            and "VEVENT" in ([kind.get("name") for kind in each.iterfind(".//{*}comp")] or ["VEVENT"])
            and (path := _path_of(each).rstrip("/") + "/")
        ]

    def _properties(self, place: str, names: str, depth: int) -> list[tuple[str, Element]]:
        """Empty where the place does not speak WebDAV, so that discovery can go on."""
        url, status, body = self._ask("PROPFIND", place, "propfind", f"<prop>{names}</prop>", depth)
        if status >= 500 and status != 501:
            raise self._failure(status)
        return [(url, each) for each in self._responses(body)] if status == 207 else []

    def _report(self, path: str, kind: str, selection: str) -> list[Item]:
        data = self.service.data
        asked = f"<prop><getetag/><c:{data}/></prop>{selection}"
        _, status, body = self._ask("REPORT", quote(path), f"c:{self.service.collection}-{kind}", asked, depth=1)
        if status != 207:
            raise self._failure(status)
        return [
            Item(_path_of(each), each.findtext(".//{*}getetag", ""), text)
            for each in self._responses(body)
            if (text := each.findtext(f".//{{*}}{data}"))
        ]

    def _put(self, path: str, text: str, condition: Mapping[str, str]) -> Item:
        kind = {"Content-Type": f"{self.service.media_type}; charset=utf-8"}
        self._change("PUT", path, {**kind, **condition}, text)
        try:
            return self.read(path)
        except ToolError as error:
            raise ToolError(f"{path} is saved, but could not be read back. {error}") from None

    def _change(self, method: str, path: str, headers: Mapping[str, str], text: str | None = None) -> None:
        _, status, _ = self._send(method, quote(path), headers, text)
        if status >= 300:
            raise _conflict(path) if status == 412 else self._failure(status)

    def _ask(self, method: str, place: str, root: str, content: str, depth: int) -> tuple[str, int, bytes]:
        spaces = f'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:{self.service.protocol}"'
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        return self._send(method, place, headers, f"<{root} {spaces}>{content}</{root}>")

    def _send(self, method: str, place: str, headers: Mapping[str, str], text: str | None) -> tuple[str, int, bytes]:
        """The URL that answered, the status and the body."""
        name, url = self.service.account, self._server
        login = f"{self.account.get('username', '')}:{self._accounts.secret(name)}"
        headers = {**headers, "Authorization": f"Basic {b64encode(login.encode()).decode()}"}
        for _ in range(MAX_REDIRECTS):
            url = self._within_origin(url, place)
            request = HttpRequest(url, headers, None if text is None else text.encode(errors="replace"), method)
            try:
                with self._http.open(request, self._ctx.cancel, SILENT_SECONDS) as response:
                    body = response.read()
            except HttpError as error:
                doubt = " The change may have been made: check before you repeat it."
                is_in_doubt = error.reached and method in ("PUT", "DELETE")
                raise ToolError(f"The {name} server failed: {error}{doubt * is_in_doubt}") from None
            if response.status == 401:
                raise ToolError(f"The {name} server refused the login. Check username and password in users.yaml.")
            if response.status not in REDIRECTS:
                return url, response.status, body
            place = response.headers.get("location", "")
        raise ToolError(f"The server redirects in a circle. Check {self._setting}.")

    def _within_origin(self, base: str, place: str) -> str:
        try:
            url = urljoin(base, place)
        except ValueError:
            url = ""
        if not (there := origin(url)):
            raise ToolError(f"The server's address is not a valid URL. Check {self._setting}.")
        if there != origin(self._server):
            other = "{}://{}:{}".format(*there)
            raise ToolError(f"The server points to {other}, which gets no password unless it is {self._setting}.")
        return url

    def _responses(self, body: bytes) -> list[Element]:
        try:
            return fromstring(re.sub(NOT_IN_XML, b"", body).decode(errors="replace")).findall("{*}response")
        except ParseError:
            raise ToolError(f"The server's answer is not valid XML. Check {self._setting}.") from None

    def _failure(self, status: int) -> ToolError:
        hint = " This user may lack the right to do that." if status == 403 else ""
        return ToolError(f"The {self.service.account} server answered HTTP {status}.{hint}")


def as_read(*items: Item) -> Json:
    """For `Result.extra`: the versions that the model has now seen."""
    return {"etags": {item.path: item.etag for item in items}}


def _conflict(path: str) -> ToolError:
    return ToolError(f"{path} has changed since you read it, so nothing was done. Read it again first.")


def _names_of(collection: Collection) -> Iterator[str]:
    path = collection.path.strip("/")
    return map(str.casefold, (collection.name, path, path.rpartition("/")[2]))


def _path_of(response: Element) -> str:
    return unquote(urlsplit(response.findtext("{*}href", "").strip()).path)


def _linked(response: Element) -> list[str]:
    return [href.text.strip() for href in response.iterfind(".//{*}prop//{*}href") if href.text]
