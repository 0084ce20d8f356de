"""Redis. A log is a list, its state a hash, and a shelf a sorted set. Scripts make each change atomic."""

from itertools import chain
from typing import TYPE_CHECKING, Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from infer.host.conversations.databases.database import TIMEOUT, bad_url, check_url, shelf_of, unusable

if TYPE_CHECKING:
    from infer.host.conversations.databases.needle import Needle

CONNECTIONS = 8
PRELUDE = """
    local log, state, shelf, revisions = unpack(KEYS)
    local id = ARGV[1]
    local clock = redis.call('TIME')
    local now = clock[1] + clock[2] / 1e6
    local holder, expires = unpack(redis.call('HMGET', state, 'holder', 'expires'))
    local function date(updated)
        redis.call('HSET', state, 'updated', updated)
        redis.call('ZADD', shelf, updated, id)
    end
"""
AS_HOLDER = "if holder ~= ARGV[2] then return false end "
LEASE = "redis.call('HSET', state, 'holder', ARGV[2], 'expires', now + ARGV[3]) return 1"
FREE = "redis.call('HDEL', state, 'holder', 'expires')"
APPEND = """
    redis.call('RPUSH', log, ARGV[3])
    date(ARGV[4])
    local revision = redis.call('INCR', revisions)
    redis.call('HSET', state, 'revision', revision)
    return revision
"""
# The forms to fold are not ASCII, so nothing in them is special to gsub. A plain find is far quicker than it.
CONTAINING = """
    local found = {}
    for _, log in ipairs(KEYS) do
        for _, data in ipairs(redis.call('LRANGE', log, 0, -1)) do
            local text = data:lower()
            for n = 2, #ARGV, 2 do
                if text:find(ARGV[n], 1, true) then text = text:gsub(ARGV[n], ARGV[n + 1]) end
            end
            if text:find(ARGV[1], 1, true) then table.insert(found, log) break end
        end
    end
    return found
"""


class Redis:
    migrations: tuple[str, ...] = ("conversations",)

    def __init__(self, url: str, host: str, port: int, password: str, db: int) -> None:
        """What the URL says beats the rest."""
        check_url(url, "redis")
        try:
            address = redis.connection.parse_url(url) if url else {}  # type: ignore[no-untyped-call]
        except ValueError:
            raise bad_url("redis") from None
        given = {"password": password or None, "db": db} | ({} if "path" in address else {"host": host, "port": port})
        # An append that was sent again could be written twice.
        patience = {"socket_timeout": TIMEOUT, "socket_connect_timeout": TIMEOUT, "retry": Retry(NoBackoff(), 0)}
        options = patience | given | address
        self._name = f"Redis at {options.get('path') or '{host}:{port}'.format(**options)}/{options['db']}"
        pool = redis.BlockingConnectionPool(CONNECTIONS, **options)  # type: ignore[no-untyped-call]
        self._client = redis.Redis(connection_pool=pool)

    def __str__(self) -> str:
        return self._name

    def version(self) -> int:
        return int(self._run("GET", "infer:version") or 0)

    def migrate(self) -> None:
        self._run("SETNX", "infer:version", len(self.migrations))

    def ids(self, shelf: str) -> list[str]:
        return [each.decode() for each in self._run("ZREVRANGE", f"infer:shelf:{shelf}", 0, -1)]

    def all_keys(self) -> list[str]:
        return [name.decode().removeprefix("infer:log:") for name in self._run("KEYS", "infer:log:*")]

    def read(self, key: str) -> bytes:
        return b"".join(self._run("LRANGE", f"infer:log:{key}", 0, -1))

    def containing(self, keys: list[str], needle: "Needle") -> set[str]:
        logs = [f"infer:log:{key}" for key in keys]
        found = self._run("EVAL", CONTAINING, len(logs), *logs, needle.text, *chain(*needle.folds.items()))
        return {name.decode().removeprefix("infer:log:") for name in found}

    def revision(self, key: str) -> int:
        return int(self._run("HGET", f"infer:state:{key}", "revision") or 0)

    def updated(self, key: str) -> int | None:
        return int(self._run("HGET", f"infer:state:{key}", "updated") or 0) or None

    def backdate(self, key: str, updated: int) -> None:
        self._script("date(ARGV[2])", key, updated)

    def claim(self, key: str, holder: str, seconds: float) -> bool:
        script = f"if holder and tonumber(expires) >= now then return false end {LEASE}"
        return bool(self._script(script, key, holder, seconds))

    def renew(self, key: str, holder: str, seconds: float) -> None:
        self._script(AS_HOLDER + LEASE, key, holder, seconds)

    def release(self, key: str, holder: str) -> None:
        self._script(AS_HOLDER + FREE, key, holder)

    def evict(self, key: str) -> None:
        self._script(FREE, key)

    def append(self, key: str, holder: str, data: bytes, updated: int) -> int | None:
        return self._script(AS_HOLDER + APPEND, key, holder, data, updated) or None

    def remove(self, key: str) -> None:
        self._script("redis.call('DEL', log, state) redis.call('ZREM', shelf, id)", key)

    def _script(self, script: str, key: str, *values: Any) -> Any:
        shelf = shelf_of(key)
        names = f"infer:log:{key}", f"infer:state:{key}", f"infer:shelf:{shelf}", "infer:revision"
        return self._run("EVAL", PRELUDE + script, len(names), *names, key.removeprefix(shelf), *values)

    def _run(self, *command: Any) -> Any:
        try:
            return self._client.execute_command(*command)  # type: ignore[no-untyped-call]
        except redis.RedisError as error:
            raise unusable(self, error, "redis") from None
