"""Whether each part works, and if not, how to mend it."""

from collections.abc import Iterator
from typing import NamedTuple

from infer.app.model import NO_MODEL, open_model, wanted_name
from infer.core.errors import InferError
from infer.host import extras
from infer.host.sandbox.backend import REMEDY, find_backend
from infer.host.settings.layers import Settings
from infer.models.discover import discover
from infer.models.local.server import describe


class Check(NamedTuple):
    part: str
    ok: bool
    detail: str


def check_all(settings: Settings) -> Iterator[Check]:
    yield _settings(settings)
    if settings.faults:
        return
    try:
        yield from _model(settings)
    except InferError as error:
        yield Check("provider", False, str(error))
    yield _sandbox(settings)
    yield _extras()


def _settings(settings: Settings) -> Check:
    if settings.faults:
        return Check("settings", False, " ".join(map(str, settings.faults)))
    if settings.untrusted and settings.untrusted.names_url:
        return Check("settings", False, settings.untrusted.error)
    files = ", ".join(layer.source for layer in settings.layers if layer.source.startswith("/"))
    return Check("settings", True, " ".join([f"from {files or 'the defaults'}.", *settings.notices]))


def _model(settings: Settings) -> Iterator[Check]:
    name, why = wanted_name(settings), f"from {settings.source('agent.model')}"
    if not name:
        name, why = next(discover(settings), ("local" * describe(settings, "").downloaded, "no other model was found"))
    yield Check("model", bool(name), f"{name} ({why})" if name else NO_MODEL.format(size=""))
    if name:
        yield Check("provider", True, open_model(settings, name).check())


def _sandbox(settings: Settings) -> Check:
    if not settings["sandbox.enabled"]:
        return Check("sandbox", True, "switched off: commands run unconfined")
    if backend := find_backend(settings):
        return Check("sandbox", True, f"{backend.name}, {'with' if settings['sandbox.network'] else 'without'} network")
    return Check("sandbox", False, f"None works here. {REMEDY}")


def _extras() -> Check:
    missing = {extra: extras.unmet_python(extra) for extra in extras.EXTRAS if not extras.is_installed(extra)}
    detail = ", ".join(extra for extra in extras.EXTRAS if extra not in missing) or "none installed"
    remedies = [f"For {extra}: {python}." for extra, python in missing.items() if python]
    if installable := [extra for extra, python in missing.items() if not python]:
        remedies.insert(0, f"For {', '.join(installable)}: {extras.install_command('all')}.")
    return Check("extras", True, f"{detail}. {' '.join(remedies)}" if remedies else detail)
