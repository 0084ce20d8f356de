"""The model for a conversation: the one that was asked for, or the best at hand."""

from typing import TYPE_CHECKING, Protocol

from infer.core import context
from infer.core.errors import InferError
from infer.core.events import Approval, Front, Notice
from infer.core.model import Model
from infer.host.settings.layers import Settings
from infer.models.catalog import Facts
from infer.models.choose import configured_name, embedded_source, endpoint_for, url_is_binding
from infer.models.providers import SUBSCRIPTIONS
from infer.models.remote import RemoteModel

if TYPE_CHECKING:
    from infer.models.subscriptions.model import SubscribedModel

CLAUDE_DEFAULT = "claude-code/sonnet"
NO_MODEL = (
    "No model is set up. Use -m local (the embedded model{size}), or start Ollama, LM Studio or llama.cpp,\n"
    "or set a key such as OPENAI_API_KEY or ANTHROPIC_API_KEY, or name any endpoint with -u URL -m MODEL."
)


class NamedModel(Model, Protocol):
    """What a subscribed, an embedded and a remote model can each tell before they are asked anything."""

    id: str  # what its name stands for
    facts: Facts
    names_provider: bool  # whether that name picks a vendor or a download, rather than a server of the user's

    def check(self) -> str:
        """Its state, in a few words. Raises InferError with what is wrong."""


def choose_model(settings: Settings, front: Front) -> Model:
    name = wanted_name(settings) or _find_model(settings, front)
    if not settings.trusted_project and _is_untrusted_choice(settings, name):
        raise InferError(
            f"The project {settings.project.folder} is not trusted and asks for {name}, so nothing was sent.\n"
            "Run `infer trust`, or name a model with -m."
        )
    return with_fallbacks(settings, name)


def wanted_name(settings: context.Settings) -> str:
    if settings["claude_code.enabled"] and not settings["agent.model"] and not url_is_binding(settings):
        return CLAUDE_DEFAULT
    return configured_name(settings)


def with_fallbacks(settings: Settings, name: str) -> Model:
    models = [open_model(settings, each) for each in dict.fromkeys([name, *settings["agent.fallback_models"]])]
    if len(models) == 1:
        return models[0]
    from infer.models.fallback import WithFallbacks

    return WithFallbacks(models)


def open_model(settings: context.Settings, name: str) -> NamedModel:
    """Nothing is started or reached yet."""
    if subscribed := subscribed_model(settings, name):
        return subscribed
    if (source := embedded_source(settings, name)) is None:
        return RemoteModel(endpoint_for(settings, name), settings)
    from infer.models.embedded import EmbeddedModel

    return EmbeddedModel(name, source, settings)


def subscribed_model(settings: context.Settings, name: str) -> "SubscribedModel | None":
    """The model of that name, if it is one behind its vendor's own program."""
    vendor, _, model = name.partition("/")
    if entry := settings["models"].get(name):
        vendor, model = entry["provider"].lower(), entry["model"] or name
    elif settings["claude_code.enabled"] and not model and embedded_source(settings, name) is None:
        vendor, model = "claude-code", name
    if vendor not in SUBSCRIPTIONS or not model or url_is_binding(settings):
        return None
    from infer.models.subscriptions.model import SubscribedModel

    return SubscribedModel(name, vendor, model, settings)


def _is_untrusted_choice(settings: Settings, name: str) -> bool:
    """A project may pick among the models of the user's own endpoints, but not a vendor or a download."""
    if settings.source("agent.model") not in (str(file.path) for file in settings.project.files):
        return False
    return name not in settings["models"] and open_model(settings, name).names_provider


def _find_model(settings: Settings, front: Front) -> str:
    from infer.models.discover import discover

    name, why = next(discover(settings), None) or ("local", _offer_embedded(settings, front))
    front.show(Notice(f"Using {name}: {why}. To choose, use -m or `infer config set model NAME`."))
    return name


def _offer_embedded(settings: Settings, front: Front) -> str:
    from infer.models.local.server import describe

    if size := download_needed(settings):
        question = f"No model is set up. Run {describe(settings, '').name} on this machine{size}?"
        decision = front.approve(Approval(question))
        if not (decision and decision.approved):
            raise InferError(NO_MODEL.format(size=size))
    return "no other model was found"


def download_needed(settings: Settings) -> str:
    """For the embedded model, as in ", a download of 1.9 GB". Empty if it is here already."""
    from infer.models.local.server import describe

    model = describe(settings, "")
    size = f" of {model.download_bytes / 1e9:.1f} GB" if model.download_bytes else ""
    return "" if model.downloaded else f", a download{size}"
