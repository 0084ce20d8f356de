"""Providers that installed packages add. None can replace a built-in one."""

from collections.abc import Callable

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.plugins import entry_points
from infer.models.providers import PROVIDERS, Provider


def declared(settings: Settings) -> dict[str, str]:
    """Each one's name and where its row is. Nothing is imported."""
    found = entry_points(settings, "infer.providers")
    return {vendor: place for vendor, (place, _) in found.items() if vendor not in PROVIDERS}


def row_of(settings: Settings, vendor: str) -> Provider:
    from pkgutil import resolve_name

    try:
        provider = resolve_name(declared(settings)[vendor])
        if not isinstance(provider, Provider):
            raise TypeError("its entry point is not a Provider")
        resolve_name(provider.wire_module)
    except Exception as error:
        raise InferError(
            f"The provider plugin {vendor} is broken: {error}. Reinstall it, or choose another model."
        ) from error
    return provider


def all_providers(settings: Settings, notify: Callable[[str], object] = lambda text: None) -> dict[str, Provider]:
    """The built-in ones, then the plugins'. `notify` hears of those that are broken."""
    rows = dict(PROVIDERS)
    for vendor in declared(settings):
        try:
            rows[vendor] = row_of(settings, vendor)
        except InferError as error:
            notify(str(error))
    return rows
