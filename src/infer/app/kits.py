"""Every built-in kit. A row names a module of infer.kits, whose tools are its attributes of those names."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

from infer.app.profiles import Profile
from infer.core.context import Context, Settings, User
from infer.core.kits import Kit
from infer.core.tools import Tool
from infer.host.users.personal import PLACES, is_switched_on


class Row(NamedTuple):
    module: str
    tools: tuple[str, ...]
    summary: str = ""  # without one, the model sees the kit only where it is resident or a rule loads it
    needs_user: bool = False
    everywhere: bool = False  # in the pipe too
    account: str = ""  # the key in users.yaml without which a user lacks the kit
    writers: tuple[str, ...] = ()  # those of its tools that need `writable: true` there
    opt_in: bool = False  # off until `tools.NAME.enabled`


SUBAGENT_TOOLS = (
    "agent",
    "list_subagents",
    "get_subagent_result",
    "read_subagent_screen",
    "send_subagent_input",
    "approve_subagent",
    "close_subagent",
)
MAIL_TOOLS = (
    "imap_list_mailboxes",
    "imap_list_messages",
    "imap_read_message",
    "imap_summarize_message",
    "imap_digest_message",
)
CALENDAR_WRITERS = ("cal_create_event", "cal_update_event", "cal_delete_event")
CONTACT_WRITERS = ("contacts_create", "contacts_update", "contacts_delete")
KITS = {
    "shell": Row("shell", ("bash",)),
    "files": Row("files", ("read", "write", "edit")),
    "delete": Row("delete", ("delete",), "delete files and folders"),
    "search": Row("search", ("grep", "glob")),
    "todo": Row("todo", ("todo",)),
    "ask": Row("ask", ("ask_user",), needs_user=True),
    "tree": Row("tree", ("tree",), "a folder's layout"),
    "jobs": Row("jobs", ("bash_output", "list_shells", "kill_shell"), "read and stop background commands"),
    "web": Row("web", ("web_search", "web_fetch"), "search and read the web"),
    "plan": Row("plan", ("request_plan_approval",), everywhere=True),
    "subagents": Row("subagents", SUBAGENT_TOOLS, "give tasks to other agents"),
    "memory": Row(
        "memory.tools",
        ("memory_store", "memory_search", "memory_recall", "memory_forget"),
        "remember across conversations",
    ),
    "userinfo": Row(
        "userinfo.tools", ("userinfo_set", "userinfo_get", "userinfo_list", "userinfo_delete"), "user preferences"
    ),
    "home": Row(
        "home", ("ha_list", "ha_state", "ha_call", "ha_camera_snapshot"), "the smart home", account="homeassistant"
    ),
    "mail": Row("mail", MAIL_TOOLS, "read the user's mail", account="imap"),
    "calendar": Row(
        "calendar",
        ("cal_events", "cal_list", "cal_event", *CALENDAR_WRITERS),
        "the user's events",
        account="calendar",
        writers=CALENDAR_WRITERS,
    ),
    "contacts": Row(
        "contacts",
        ("contacts_search", "contacts_get", *CONTACT_WRITERS),
        "the user's address books",
        account="contacts",
        writers=CONTACT_WRITERS,
    ),
    "news": Row("news", ("news_digest",)),
    "schedule": Row("schedule", ("schedule",), opt_in=True),
    "video": Row("video", ("video_get_frames",), everywhere=True),
    "recall": Row("recall", ("recall",), everywhere=True),
}


def kits_for(ctx: Context, profile: Profile, own: Sequence[Tool]) -> Iterator[Kit]:
    """A tool that is switched off is in no kit, so it can be neither seen nor called."""
    if not ctx.settings["tools.enabled"]:
        return
    switches = _switches(ctx.settings)
    for name, row in KITS.items():
        if kit := _kit(ctx, profile, name, row, switches):
            yield from _subagents(ctx, kit) if name == "subagents" else [kit]
    yield Kit("own", tuple(tool.name for tool in own), lambda: own, resident=True)


def _kit(ctx: Context, profile: Profile, name: str, row: Row, switches: dict[str, bool]) -> Kit | None:
    settings = ctx.settings
    is_wanted = is_switched_on(name, settings, ctx.user) if name in PLACES else None  # None: the user has not said
    if row.account:
        row = _for_user(row, ctx.user)
        is_wanted = bool(row.tools)
    may_ask = (profile.is_interactive or profile.is_bare) and not settings["quiet"]
    if is_wanted is False or (row.needs_user and not may_ask):
        return None
    is_in_profile = name in profile.resident or row.everywhere or not profile.is_bare
    by_default = (is_wanted or is_in_profile) and not row.opt_in
    if not (tools := tuple(tool for tool in row.tools if switches.get(tool, by_default))):
        return None
    # What is there only because the user asked for it need not be loaded first.
    resident = name in profile.resident or not by_default or bool(is_wanted and profile.is_bare)
    return Kit(name, tools, partial(tools_of, settings, row), row.summary, resident)


def _for_user(row: Row, user: User) -> Row:
    account = user.details.get(row.account)
    if not isinstance(account, dict) or not account.get("enabled", True):
        return row._replace(tools=())
    withheld = () if account.get("writable") is True else row.writers
    return row._replace(tools=tuple(tool for tool in row.tools if tool not in withheld))


def _subagents(ctx: Context, kit: Kit) -> list[Kit]:
    """The kit is of no use without `agent`. It names the defined agents, at no cost where there can be none."""
    settings = ctx.settings
    if "agent" not in kit.tools:
        return []
    if not (settings.trusted_project or settings["subagent.path"] or (settings.home / ".infer/agents").is_dir()):
        return [kit]
    from infer.host.agents.subagents import naming_defined_agents

    return [naming_defined_agents(ctx, kit)]


def _switches(settings: Settings) -> dict[str, bool]:
    """The tools that the user has switched on or off."""
    sections = settings["tools"] if settings.strength("tools") else {}
    given = {name: section.get("enabled") for name, section in sections.items() if isinstance(section, dict)}
    return {name: switch for name, switch in given.items() if switch is not None}


def tools_of(settings: Settings, row: Row) -> Iterator[Tool]:
    module = import_module(f"infer.kits.{row.module}")
    described = settings["prompts.tools"]
    for name in row.tools:
        tool = getattr(module, name)
        tool = tool._replace(switched_on=True) if row.account else tool
        yield tool._replace(description=described.get(name, {}).get("description") or tool.description)
