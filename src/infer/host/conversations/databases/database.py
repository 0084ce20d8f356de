"""The few operations that a database provides. Each is atomic, and leaves nothing locked if its caller is paused."""

from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from infer.core.errors import InferError, UsageError

if TYPE_CHECKING:
    from infer.host.conversations.databases.needle import Needle

TIMEOUT = 10  # seconds that a server gets to answer


class Database(Protocol):
    @property
    def migrations(self) -> tuple[str, ...]:
        """What each version of the format adds."""

    def version(self) -> int:
        """0 for a database that infer has not used."""

    def migrate(self) -> None: ...

    def ids(self, shelf: str) -> list[str]:
        """The latest first."""

    def all_keys(self) -> list[str]: ...

    def read(self, key: str) -> bytes: ...

    def containing(self, keys: list[str], needle: "Needle") -> set[str]:
        """Those of the keys whose logs have it."""

    def revision(self, key: str) -> int:
        """Differs after each append. 0 for a log without entries."""

    def updated(self, key: str) -> int | None: ...

    def backdate(self, key: str, updated: int) -> None: ...

    def claim(self, key: str, holder: str, seconds: float) -> bool:
        """Fails while another's lease runs. Leases go by the database's clock."""

    def renew(self, key: str, holder: str, seconds: float) -> None: ...

    def release(self, key: str, holder: str) -> None: ...

    def evict(self, key: str) -> None: ...

    def append(self, key: str, holder: str, data: bytes, updated: int) -> int | None:
        """The new revision; or None, with nothing written, if `holder` is not the holder."""

    def remove(self, key: str) -> None: ...


def shelf_of(key: str) -> str:
    return key[: key.rfind("/") + 1]


def unusable(database: object, error: Exception, kind: str) -> InferError:
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return InferError(f"Cannot use {database}: {cause}.\nCheck it and the storage.{kind} settings, then try again.")


def bad_url(kind: str) -> UsageError:
    """It is not quoted, since it may hold a password."""
    form = f"{kind}://USER:PASSWORD@HOST:PORT/DATABASE"
    return UsageError(f"storage.{kind}.url must be like {form}, with special characters percent-encoded.")


def check_url(url: str, kind: str) -> None:
    """With a raw @ or / in a password, a driver would take part of it for the host, and show that in its errors."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise bad_url(kind) from None
    if url.count("@") > min(parts.netloc.count("@"), 1) or (url and "://" not in url):
        raise bad_url(kind)
