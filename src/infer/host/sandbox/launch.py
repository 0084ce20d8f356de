"""What a back end has to supply."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from infer.host.sandbox.boundary import Boundary


class Launch(NamedTuple):
    wrapper: list[str]  # the command line that the supervisor's own is added to
    confinement: Mapping[str, object]  # what the supervisor does to itself: the arguments of `inside.linux.confine`
    env: Mapping[str, str] = {}
    sockets: Collection[str] = ()  # other programs' sockets, each of which gets a mount over it


class Backend(NamedTuple):
    name: str
    launch: Callable[[Boundary, bool], Launch]
    """How to start a sandbox with or without network. Raises OSError where the back end is not installed."""
    shields_files: bool  # whether it can keep a file in a writable folder from being changed
