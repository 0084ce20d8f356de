"""Setting up a model where the settings name none: what is on offer, checking a choice and saving it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from infer.app.model import NO_MODEL, download_needed, open_model
from infer.core.errors import InferError, UsageError
from infer.host.settings.editing import write_setting
from infer.host.settings.layers import Settings, setting_key
from infer.host.settings.load import reload
from infer.host.settings.places import file_for
from infer.models.discover import chat_models, discover
from infer.models.plugins import all_providers
from infer.models.remote import RemoteModel


class Setup(NamedTuple):
    """The settings that a choice would save."""

    values: Mapping[str, str]
    model_key: str = "agent.model"  # the one that holds the server's own name for the model

    def with_model(self, model: str) -> "Setup":
        return self._replace(values={**self.values, self.model_key: model})


def at_hand(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each model that needs nothing typed, and why."""
    yield from discover(settings)
    yield "local", f"embedded{download_needed(settings) or ', ready'}"


def providers(settings: Settings) -> list[str]:
    """Those that need no more than a key."""
    rows = all_providers(settings).items()
    return [vendor for vendor, each in rows if each.keys and each.url and "{" not in each.url]


def by_name(name: str) -> Setup:
    return Setup({"agent.model": name})


def with_key(settings: Settings, vendor: str, key: str) -> Setup:
    entry = {"provider": vendor, "model": all_providers(settings)[vendor].default_model, "api_key": key}
    values = {f"models.{vendor}.{field}": value for field, value in entry.items()}
    return Setup(values | {"agent.model": vendor}, f"models.{vendor}.model")


def at_url(url: str, key: str) -> Setup:
    return Setup({"url": url, "api_key": key, "agent.model": ""})


def check(settings: Settings, setup: Setup) -> list[str]:
    """The models that the server has; none if it does not say. Raises InferError with what is wrong."""
    trial = settings.copy()
    for key, value in setup.values.items():
        if key.endswith("api_key") and not (value.isascii() and value.isprintable()):
            raise UsageError("That key has a character that no key has. Paste it again.")
        trial.override(key, value)
    model = open_model(trial, trial["agent.model"])
    return chat_models(trial, model.endpoint) if isinstance(model, RemoteModel) else []


def save(settings: Settings, setup: Setup) -> Settings:
    """In the user's own files, never the project's. The result is the settings as they are then."""
    for dotted, value in setup.values.items():
        if value:
            key = setting_key(dotted)
            write_setting(settings, file_for(key, settings.home / ".infer"), key, value)
    return reload(settings)


def declined(settings: Settings) -> InferError:
    return InferError(NO_MODEL.format(size=download_needed(settings)))
