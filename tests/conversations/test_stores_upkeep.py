"""Servers that fail, migrations, copying, the shared ledger, and a database within reach of commands."""

import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
import redis

from infer.app.conversation import Conversation
from infer.core.cancel import Cancel
from infer.core.context import User
from infer.host.settings.load import load
from support.command import read_jsonl, write
from support.model import bash
from support.servers import PASSWORD, free_port, running_redis

LINE = '{"role": "user", "content": "hello"}\n'


@pytest.fixture
def servers(infer, postgres, redis_server):
    infer.env |= {"INFER_STORAGE_POSTGRES_URL": postgres, "INFER_STORAGE_REDIS_URL": redis_server}


def stored_in(kind):
    return {"INFER_STORAGE_TYPE": kind}


@pytest.mark.parametrize("kind", ["postgres", "redis"])
@pytest.mark.parametrize("password", [PASSWORD, f"x@{PASSWORD}", f"{PASSWORD}/x"])
def test_a_server_that_is_down_or_a_bad_url_is_explained_without_the_password(infer, kind, password):
    infer.configure({"storage": {"type": kind, kind: {"url": f"{kind}://me:{password}@127.0.0.1:{free_port()}/0"}}})
    error = infer("hi", status=1 if password == PASSWORD else 2).stderr
    assert f"storage.{kind}" in error
    assert PASSWORD not in error
    assert len(error.splitlines()) <= 2


def test_a_redis_that_dies_in_a_turn_ends_it_with_an_error(infer, model):
    with running_redis() as (url, server):
        port = int(url.rpartition(":")[2].removesuffix("/0"))
        keys = {"host": "127.0.0.1", "port": port, "password": PASSWORD, "db": 3}
        infer.configure({"storage": {"type": "redis", "redis": keys}})
        model.play(lambda request: server.kill() or (server.wait() and "Hello."))
        assert f"Cannot use Redis at 127.0.0.1:{port}/3" in infer("hi", status=1).stderr


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_turn_outlives_dropped_connections_but_not_its_database(infer, model, postgres, postgres_cluster, comes_back):
    parts = psycopg.conninfo.conninfo_to_dict(postgres)
    keys = {"host": parts["host"], "port": int(parts["port"]), "database": parts["dbname"]}
    infer.configure(
        {"storage": {"type": "postgres", "postgres": keys | {"username": "postgres", "password": PASSWORD}}}
    )

    def drop_connections(request):
        with psycopg.connect(f"{postgres_cluster}/postgres", autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {parts['dbname']} ALLOW_CONNECTIONS {comes_back}")
            query = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s"
            admin.execute(query, [parts["dbname"]])
        return "Hello."

    model.play(drop_connections)
    error = infer("hi", status=0 if comes_back else 1).stderr
    assert ("Cannot use PostgreSQL at 127.0.0.1" in error, PASSWORD in error) == (not comes_back, False)


def test_two_hundred_turns_at_once_share_a_few_connections(infer, postgres, servers):
    settings, together = load(infer.workspace, infer.env | stored_in("postgres"), {}), threading.Barrier(200)

    def converse(number):
        with Conversation(settings, User("", "UTC", {}), print).turn(Cancel()) as log:
            together.wait(60)
            log.append({"role": "user", "content": str(number)})

    with ThreadPoolExecutor(200) as threads:
        list(threads.map(converse, range(200)))
    with psycopg.connect(postgres) as admin:
        assert admin.execute("SELECT count(*) FROM infer_entries").fetchone() == (200,)
        query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
        assert admin.execute(query).fetchone()[0] <= 8


def test_memory_lasts_as_long_as_the_process_and_d1_is_refused(infer, home):
    assert "hello" in infer("repl", stdin="hello\n/new\n/conversations\n", env=stored_in("memory")).stdout
    assert "No conversations" in infer("conversations", env=stored_in("memory")).stdout
    assert not list(home.glob(".infer/conversations*"))
    assert "no Cloudflare D1 store" in infer("hi", env=stored_in("d1"), status=2).stderr


def test_migrate_applies_what_is_pending_and_status_only_looks(infer, postgres, servers):
    def statuses(*flags):
        rows = json.loads(infer("migrate", *flags, "--format", "json", env=stored_in("postgres")).stdout)
        return [row["status"] for row in rows]

    assert statuses("--status") == ["pending", "pending"]
    assert statuses() == ["applied", "applied"]
    with psycopg.connect(postgres) as admin:
        admin.execute("DROP TABLE infer_spending; DELETE FROM infer_versions WHERE version = 2")
    assert statuses("--status") == ["applied", "pending"]
    assert "No requests" in infer("cost", env=stored_in("postgres")).stdout


def test_a_store_of_a_newer_format_is_refused_untouched(infer, home, postgres, redis_server, servers):
    newer = "CREATE TABLE infer_versions (version INTEGER); INSERT INTO infer_versions VALUES (99)"
    write(home / ".infer/conversations/version", "99\n")
    with closing(sqlite3.connect(file := home / ".infer/conversations.db")) as sqlite:
        sqlite.executescript(newer)
    before = file.read_bytes()
    with psycopg.connect(postgres, autocommit=True) as admin, redis.Redis.from_url(redis_server) as client:
        admin.execute(newer)
        client.set("infer:version", 99)
        for kind in ("jsonl", "sqlite", "postgres", "redis"):
            assert "has format 99" in infer("hi", env=stored_in(kind), status=1).stderr
        assert admin.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (1,)
        assert (client.dbsize(), file.read_bytes()) == (1, before)


def test_copying_round_every_type_keeps_all_users_logs_and_their_times(infer, home, servers):
    top, back = home / ".infer/conversations", home / "back"
    names = ["a.jsonl", "users/ann/a.jsonl", "users/ann/subagents/a/b.jsonl"]
    for name in names:
        write(top / name, LINE)
    for pair in (("jsonl", "sqlite"), ("sqlite", "postgres"), ("postgres", "redis")):
        assert infer("conversations", "copy", *pair).stdout == "3 copied, 0 already there.\n"
    infer("conversations", "copy", "redis", "jsonl", env={"INFER_STORAGE_JSONL_PATH": str(back)})
    for name in names:
        assert read_jsonl(back / name) == read_jsonl(top / name)
        assert (back / name).stat().st_mtime_ns == (top / name).stat().st_mtime_ns


def test_copying_again_adds_what_is_new_and_replaces_nothing(infer, home):
    a, b, _ = (write(home / f".infer/conversations/{name}.jsonl", LINE) for name in "abc")
    infer("conversations", "copy", "jsonl", "sqlite")
    write(a, LINE * 2)
    write(b, LINE.replace("hello", "changed"))
    done = infer("conversations", "copy", "jsonl", "sqlite", status=1)
    assert (done.stdout, "b has gone on differently" in done.stderr) == ("1 copied, 1 already there.\n", True)
    assert "hello" in infer("conversations", "show", "b", env=stored_in("sqlite")).stdout


def test_machines_on_one_postgres_share_the_daily_cap(infer, tmp_path, servers):
    prices = {"scripted": {"input_price_per_mtoken": 1e6, "output_price_per_mtoken": 1e6}}
    config = json.dumps(
        {"storage": {"type": "postgres"}, "budget": {"daily_cap": 1}, "pricing": {"custom_prices": prices}}
    )
    infer.configure(config)
    write(tmp_path / "other/.infer/config.yaml", config)
    infer("hi")
    elsewhere = {"HOME": str(tmp_path / "other")}
    assert "daily spending cap" in infer("hi", env=elsewhere, status=1).stderr
    assert "scripted" in infer("cost", env=elsewhere).stdout


def test_commands_and_undo_leave_a_sqlite_store_in_the_workspace_alone(infer, model, workspace):
    infer.configure({"storage": {"type": "sqlite", "sqlite": {"url": f"sqlite://{workspace}/data/chats.db"}}})
    model.play(bash("touch made; for f in data/*; do echo x > $f; rm $f; done; mv data gone"), "The end.")
    assert "chats.db" not in infer("--session-id", "chat", "go").stderr
    infer("undo")
    assert not (workspace / "made").exists()
    assert "The end." in infer("conversations", "show", "chat").stdout


def test_landlock_runs_no_command_that_could_reach_the_sqlite_store(infer, model, workspace):
    infer.configure({"storage": {"type": "sqlite", "sqlite": {"path": "chats.db"}}, "sandbox": {"backend": "landlock"}})
    model.play(bash("touch made"), "The end.")
    done = infer("go", status=None)
    assert "storage.sqlite.path" in done.stderr + str(model.requests)
    assert not (workspace / "made").exists()
