import signal

import pytest
from hypothesis import settings

from support.command import Infer
from support.model import ScriptedModel

pytest_plugins = [
    "support.channel_chats",
    "support.chat",
    "support.daemon",
    "support.local",
    "support.servers",
    "support.mail",
    "support.radicale",
]

# A shell ignores these for what it starts in the background, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def model():
    server = ScriptedModel().start()
    yield server
    server.stop()


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def infer(home, workspace, model):
    return Infer(home, workspace, model.url)
