"""The same conversations as in the folder of logs, in each other type of store."""

from benchmarks.case import Case
from benchmarks.housekeeping import row
from benchmarks.stores import old_logs
from infer.host.conversations.databases.choice import open_database
from support.servers import running_postgres, running_redis


def sqlite(scene):
    _fill(scene, "sqlite")


def postgres(scene):
    scene.set("storage.postgres", url=scene.enter_context(running_postgres()) + "/postgres")
    _fill(scene, "postgres")


def redis(scene):
    scene.set("storage.redis", url=scene.enter_context(running_redis())[0])
    _fill(scene, "redis")


def _fill(scene, kind):
    scene.set("storage", type=kind)
    database = open_database(scene.settings(), kind)
    for name, log, updated in old_logs(scene):
        database.claim(name, "benchmark", 0)
        database.append(name, "benchmark", log, int(updated * 1e9))


def _cases(store):
    name = store.__name__
    return [
        Case(f"{name}: a prompt", store, {"command": "Hello", "api": "Hello"}, heard="Hello", flat=True),
        row("conversations list", store, "saved-", feature=f"{name}: conversations list"),
        row("conversations show saved-00000", store, "Zeppelin", feature=f"{name}: conversations show"),
        row("conversations search zeppelin", store, "saved-00000", feature=f"{name}: conversations search"),
    ]


CASES = [case for store in (sqlite, postgres, redis) for case in _cases(store)]
