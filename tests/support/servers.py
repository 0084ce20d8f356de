"""Real PostgreSQL and Redis on loopback. `postgres` and `redis_server` are each the URL of an empty database."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.command import need

PASSWORD = "open-sesame-4711"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            while not is_ready():
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.02)
            yield server
        finally:
            server.send_signal(2)  # PostgreSQL would wait for its clients after a SIGTERM


@contextmanager
def running_postgres():
    """The URL of a new server, without a database's name."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    need(found, "PostgreSQL is not installed")
    programs, port = Path(found).resolve().parent, str(free_port())
    with tempfile.TemporaryDirectory(prefix="infer-postgres-") as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "postgres")
            owner["user"] = "postgres"
        Path(folder, "password").write_text(PASSWORD)
        setup = ["-D", "data", "-U", "postgres", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-sync"]
        subprocess.run([programs / "initdb", *setup], check=True, capture_output=True, **owner)
        # No Unix socket: a sandbox that another test starts could make a mount point of it while the folder is removed.
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        probe = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]
        with serving(command, lambda: subprocess.run(probe).returncode == 0, **owner):
            yield f"postgresql://postgres:{PASSWORD}@127.0.0.1:{port}"


@contextmanager
def running_redis():
    """The URL of a new server, and its process."""
    need(shutil.which("redis-server"), "Redis is not installed")
    port = free_port()

    def is_ready():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", PASSWORD]
    with serving(["redis-server", *options], is_ready) as server:
        yield f"redis://:{PASSWORD}@127.0.0.1:{port}/0", server


@pytest.fixture(scope="session")
def postgres_cluster():
    with running_postgres() as url:
        yield url


@pytest.fixture
def postgres(postgres_cluster):
    import psycopg

    name = f"test_{os.urandom(6).hex()}"
    with psycopg.connect(f"{postgres_cluster}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_cluster}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def redis_instance():
    with running_redis() as (url, _):
        yield url


@pytest.fixture
def redis_server(redis_instance):
    import redis

    with redis.Redis.from_url(redis_instance) as client:
        client.flushall()
    return redis_instance
