"""One JSON object a line on stderr, from every logger in the process, with secrets masked."""

import json
import logging
from datetime import UTC, datetime

from infer.core.context import Context, User
from infer.core.errors import describe
from infer.core.events import Nobody
from infer.core.log import Log
from infer.host.prompts import PromptFiles
from infer.host.secrets import Secrets
from infer.host.settings.layers import Settings
from infer.host.users import all_users

log = logging.getLogger("infer.daemon")

RECORD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def log_to_stderr(settings: Settings, verbose: bool) -> None:
    """Libraries get to say only what went wrong: their chatter has URLs and whole messages in it."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(settings, verbose))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("infer").setLevel(logging.DEBUG if verbose else logging.INFO)


class JsonLines(logging.Formatter):
    def __init__(self, settings: Settings, verbose: bool) -> None:
        super().__init__()
        self._verbose = verbose
        self._secrets = _everybodys_secrets(settings)

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        line |= {name: value for name, value in vars(record).items() if name not in RECORD_FIELDS}
        if record.exc_info and record.exc_info[1]:
            line["error"] = describe(record.exc_info[1])
            if self._verbose:
                line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({name: self._masked(value) for name, value in line.items()})

    def _masked(self, value: object) -> object:
        return value if isinstance(value, int | float | None) else self._secrets.mask(str(value))


def _everybodys_secrets(settings: Settings) -> Secrets:
    users = all_users(settings).values()
    accounts = {f"{user.name}_{service}": account for user in users for service, account in user.details.items()}
    everybody, prompts = User("", "", accounts), PromptFiles(settings)
    return Secrets(
        Context(conversation="", settings=settings, user=everybody, prompts=prompts, log=Log(), front=Nobody())
    )
