"""pycurl's extension module, without its package: that imports dataclasses and inspect, a tenth of our start."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["pycurl"]

NAME = "pycurl._pycurl"


def _load() -> ModuleType:
    package = PathFinder.find_spec("pycurl")
    spec = package and PathFinder.find_spec(NAME, package.submodule_search_locations or [])
    if NAME in sys.modules or not (spec and spec.loader and (module := spec.loader.create_module(spec))):
        return import_module("pycurl")
    spec.loader.exec_module(module)
    return sys.modules.setdefault(NAME, module)  # where the package finds it, should the program import that too


if TYPE_CHECKING:
    import pycurl
else:
    pycurl = _load()
