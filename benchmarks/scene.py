"""The place where something is timed."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from infer.host.settings.keys import variable_name
from infer.host.settings.load import load
from support import telegram, whatsapp
from support.command import Infer
from support.daemon import RunningDaemon
from support.model import ScriptedModel

SETTINGS = """
conversation:
  title_generation: {enabled: false}  # its request would take a step of the script
agent:
  max_turns: 500
tools:
  schedule: {max_jobs: 1000}
"""


class Scene(ExitStack):
    """A scratch home with one user, their workspace and a scripted model. Inputs are `scale` times the usual."""

    def __init__(self, scale=1):
        super().__init__()
        self.scale = scale
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), "home")
        self.workspace = self.home.with_name("workspaces") / "users/alice"  # where a channel works too
        self.workspace.mkdir(parents=True)
        self.home.mkdir()
        self.model = ScriptedModel().start()
        self.callback(self.model.stop)
        self.answer = None  # the model's once a script has run out, if a case needs more than a word
        self.conversation = ""
        self.infer = Infer(self.home, self.workspace, self.model.url)

    def settings(self):
        return load(self.workspace, self.infer.env, {})

    def set(self, section, **values):
        self.infer.env |= {variable_name(f"{section}.{key}"): str(value) for key, value in values.items()}

    def move_in(self):
        """Gives the home the settings files that one in use has."""
        self.infer.configure(SETTINGS)
        self.sign_in()

    def sign_in(self, **accounts):
        self.infer.configure(
            {"alice": {"telegram_id": telegram.ALICE, "whatsapp_id": whatsapp.ALICE, **accounts}}, "users.yaml"
        )

    def start_daemon(self):
        daemon = RunningDaemon(self.infer)
        self.callback(daemon.kill)
        daemon.wait_for("Ready")
        return daemon
