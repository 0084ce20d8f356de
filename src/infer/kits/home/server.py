"""Where a user's Home Assistant is."""

from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.http import origin
from infer.host.users.accounts import Accounts

ACCOUNT = "homeassistant"


class Server(NamedTuple):
    url: str
    address: tuple[str, int]
    token: str
    seconds: float


def server_of(ctx: Context) -> Server:
    """The user's own `url` and `token` beat the shared ones."""
    accounts, settings = ctx.use(Accounts), ctx.settings
    url = str(accounts[ACCOUNT].get("url") or settings["homeassistant.url"]).strip().rstrip("/")
    if not (place := origin(url)):
        raise ToolError("Set homeassistant.url to an address such as http://homeassistant.local:8123.")
    if not (token := (accounts.secret(ACCOUNT, "token") or settings["homeassistant.token"]).strip()):
        raise ToolError("Set homeassistant.token to a long-lived token from Profile > Security in Home Assistant.")
    return Server(url, place[1:], token, settings["homeassistant.timeout"])
