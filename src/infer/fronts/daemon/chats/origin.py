"""Where a message came from, and the settings that keep its sender apart from everybody else."""

from typing import NamedTuple

from infer.app.worktree import moved_to
from infer.fronts.daemon.work import Daemon
from infer.host.channels.access import allowed_ids, as_sender
from infer.host.conversations.store import id_for
from infer.host.settings.layers import Settings
from infer.host.settings.schema import SCHEMA
from infer.host.users import all_users

ISOLATION = {
    "sandbox.isolated": True,
    "sandbox.enabled": True,
    "sandbox.pass_env": [],
    "tools.sandbox.directories": [],
    "tools.agent.mode": "headless",
    "session": "",
}
# Left relative, these would name files in the sender's workspace, which the sender can write.
PATHS = (
    "agent.skills.directory",
    "channels.workspaces",
    "digests.news_config",
    "knowledge_base.path",
    "mcp.config",
    "memory.dir",
    "subagent.path",
    "userinfo.file",
)


class Origin(NamedTuple):
    channel: str
    chat: str
    sender: str

    @property
    def is_private(self) -> bool:
        return self.chat == self.sender

    @property
    def lane(self) -> str:
        """In a group each sender has a conversation, so one who is slow to approve holds nobody else up."""
        return f"{self.channel}:{self.chat}" if self.is_private else ":".join(self)


def settings_for(daemon: Daemon, channel: str, chat: str, sender: str) -> Settings:
    """The daemon's settings with the sender's user, workspace and isolation. The mode is the caller's to set."""
    shared = daemon.settings
    name = registered_name(shared, channel, sender)
    user = f"{channel}:{sender}" if name is None else name
    folder = f"guests/{id_for(f'{channel}-{sender}')}" if name is None else f"users/{id_for(name)}" if name else "owner"
    settings = moved_to(shared, shared.path("channels.workspaces") / folder)
    paths = {key: str(shared.path(key)) for key in PATHS if shared[key] and shared[key] != "off"}
    settings.origin = (channel, chat, sender)
    for key, value in (ISOLATION | paths | {"user": user}).items():
        settings.override(key, value)
    return settings


def registered_name(settings: Settings, channel: str, sender: str) -> str | None:
    """None for a guest. With no users.yaml a sole allowed sender is the owner, whose name is empty."""
    if users := all_users(settings):
        ids = {as_sender(channel, user.details.get(f"{channel}_id")): name for name, user in users.items()}
        return ids.get(sender)
    has_list = f"channels.{channel}.allowed_users" in SCHEMA
    return "" if has_list and allowed_ids(settings, channel) == {sender} else None
