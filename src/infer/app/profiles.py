"""A profile is what differs between fronts before the user has set anything."""

from typing import NamedTuple


class Profile(NamedTuple):
    prompt: str  # the name of its system prompt
    max_steps: int


PIPE = Profile("pipe", 10)
CHAT = Profile("chat", 50)
