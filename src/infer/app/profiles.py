"""A profile is what differs between fronts before the user has set anything."""

from typing import NamedTuple


class Profile(NamedTuple):
    prompt: str  # the name of its system prompt
    max_steps: int
    mode: str
    resident: tuple[str, ...]  # the kits that are loaded from the start
    is_bare: bool = False  # whether it has only those, and the tools that the user has switched on
    is_interactive: bool = False  # whether somebody is there to talk to


CODING_KITS = ("shell", "files", "search", "todo")

PIPE = Profile("pipe", 10, "auto", ("shell",), is_bare=True)
CODING = Profile("coding", 50, "auto", CODING_KITS)
CHAT = Profile("coding", 50, "standard", (*CODING_KITS, "ask"), is_interactive=True)
PAIR = Profile("pair", 50, "standard", ("shell", "files", "search", "ask"), is_interactive=True)
CHANNEL = Profile("channel", 50, "standard", ("shell", "files", "search"))
