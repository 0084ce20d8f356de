"""Settings as layers of values, of which the strongest that has a key wins."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from infer.core.errors import InferError, UsageError
from infer.host.settings import keys, values
from infer.host.settings.keys import Key
from infer.host.settings.places import Project, absolute
from infer.host.settings.schema import SCHEMA
from infer.host.settings.trust import Untrusted
from infer.host.settings.variables import CREDENTIALS, read_dotenv


class Layer(NamedTuple):
    source: str
    values: dict[Key, Any]


class Settings:
    def __init__(self, home: Path, workspace: Path, env: Mapping[str, str], project: Project) -> None:
        self.home = home
        self.workspace = workspace
        self.env = env
        self.project = project
        self.trusted_project: Path | None = None
        self.origin = ("", "", "")  # no setting, so that only the daemon can say who is writing
        self.untrusted: Untrusted | None = None  # set where something was ignored for want of trust
        self.layers = [Layer("the default", {})]  # weakest first
        self.flags: Mapping[str, Any] = {}
        self.notices: list[str] = []
        self.faults: list[InferError] = []  # raised by the first read, so that `infer config` can still repair them
        self._overridden = Layer("this conversation", {})
        self._looked_up: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        """A setting's value, or a section as nested dicts with the defaults filled in."""
        if key not in self._looked_up:
            if self.faults:
                raise self.faults[0]
            self._looked_up[key] = self.value(_parse(key))
        return self._looked_up[key]

    def value(self, key: Key, masked: bool = False) -> Any:
        """What holds for a key, leaving out any faulty values. The empty key gives everything."""
        return self._value(key, masked, None)

    def _value(self, key: Key, masked: bool, given: list[Key] | None) -> Any:
        """`given` is handed down, or each of a hundred named models would look through the keys of all."""
        if key and (found := keys.find(key)):
            holders = (layer.values[key] for layer in reversed(self._all_layers) if key in layer.values)
            value = next(holders, values.default(found[0]))
            return values.mask(found[0], value) if masked else value
        below: dict[str, list[Key]] = {name: [] for name in keys.children(key)}
        for each in self.given(key) if given is None else given:
            below.setdefault(each[len(key)], []).append(each)
        return {name: self._value((*key, name), masked, own) for name, own in below.items()}

    def given(self, section: Key = ()) -> list[Key]:
        """The keys, at or below `section`, that some layer sets."""
        return [key for layer in self._all_layers for key in layer.values if key[: len(section)] == section]

    def path(self, key: str) -> Path:
        return absolute(self[key], self.home, self.workspace)

    def strength(self, key: str) -> int:
        """The rank of the strongest layer that sets a key, or anything in a section. The default's is 0."""
        section = _parse(key)
        ranks = enumerate(self._all_layers)
        return max((n for n, layer in ranks for each in layer.values if each[: len(section)] == section), default=0)

    def source(self, key: str) -> str:
        return self._all_layers[self.strength(key)].source

    def override(self, key: str, value: Any) -> None:
        self._overridden.values.update(checked({key: value}))
        self._looked_up = {}

    def drop_override(self, key: str) -> None:
        self._overridden.values.pop(setting_key(key), None)
        self._looked_up = {}

    def copy(self) -> "Settings":
        """The same settings, with overrides of their own from now on."""
        twin = Settings(self.home, self.workspace, self.env, self.project)
        vars(twin).update(vars(self), _looked_up={})
        twin._overridden = self._overridden._replace(values=dict(self._overridden.values))
        return twin

    def variable(self, name: str) -> str:
        """From the environment or else `.env`, which gives only credentials: it could be a stranger's."""
        is_credential = name.endswith(CREDENTIALS) and not name.startswith("INFER_")
        return self.env.get(name) or (self.dotenv.get(name, "") if is_credential else "")

    @cached_property
    def dotenv(self) -> dict[str, str]:
        project, workspace = (read_dotenv(self.home, each / ".env") for each in (self.project.folder, self.workspace))
        return project | workspace

    def secrets(self) -> set[str]:
        """Those that a stronger layer hides are secret still."""
        held = (pair for layer in self._all_layers for pair in layer.values.items())
        return {secret for key, value in held for secret in values.secrets_in(keys.row_of(key), value)}

    @property
    def _all_layers(self) -> list[Layer]:
        return [*self.layers, self._overridden]


def checked(given: Mapping[str, Any]) -> dict[Key, Any]:
    """Values from the command line or from code, converted. None stands for the default."""
    converted = {}
    for dotted, value in given.items():
        key = setting_key(dotted)
        row = keys.row_of(key)
        try:
            converted[key] = values.default(row) if value is None else values.convert(row, value)
        except ValueError as error:
            raise UsageError(f"{dotted} {error}.") from None
    return converted


def setting_key(dotted: str) -> Key:
    """The key of one setting, not of a section, as a user typed it."""
    key = keys.parse(dotted)
    if not key:
        raise unknown_key(dotted)
    if not keys.find(key):
        raise InferError(f"{dotted} is not one setting. Name a key below it; `infer config get {dotted}` lists them.")
    return key


def unknown_key(dotted: str) -> InferError:
    near = keys.nearest(dotted)
    return InferError(
        f"There is no setting {dotted}. " + (f"Did you mean {near}?" if near else "See `infer config get`.")
    )


def _parse(dotted: str) -> Key:
    key = tuple(dotted.split(".")) if dotted in SCHEMA else keys.parse(dotted)
    if not key:
        raise KeyError(dotted)
    return key
