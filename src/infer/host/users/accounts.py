"""A user's accounts in users.yaml: their passwords, and the user's clock."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from infer.core.context import Context, User
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.users import unnamed_hint

COMMAND_SECONDS = 60


class Accounts:
    """For `ctx.use`, so that a password command runs once in a conversation."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._secrets: dict[tuple[str, str], str] = {}

    def __getitem__(self, name: str) -> Json:
        if not isinstance(account := self._ctx.user.details.get(name), dict):
            add = f"Add one for {self._ctx.user.name or 'a user'} in ~/.infer/users.yaml."
            raise ToolError(f"There is no {name} account. {unnamed_hint(self._ctx.settings) or add}")
        return account

    def secret(self, name: str, field: str = "password") -> str:
        """The field itself, or the variable named in `FIELD_env`, or the first line that `FIELD_command` prints."""
        if (name, field) not in self._secrets:
            self._secrets[name, field] = self._look_up(self[name], field, f"{name}.{field}")
        return self._secrets[name, field]

    def _look_up(self, account: Json, field: str, key: str) -> str:
        env = self._ctx.settings.env
        if variable := account.get(f"{field}_env"):
            if not env.get(variable):
                raise ToolError(f"{key}_env names {variable}, which is not set.")
            return env[variable]
        if not (command := account.get(f"{field}_command")):
            return str(account.get(field) or "")
        import shlex
        import subprocess

        line = shlex.join(map(str, command)) if isinstance(command, list) else str(command)
        try:
            done = subprocess.run(
                line,
                shell=True,
                capture_output=True,
                errors="replace",
                check=True,
                env=env,
                cwd=self._ctx.settings.home,
                stdin=subprocess.DEVNULL,
                timeout=COMMAND_SECONDS,
            )
        except subprocess.SubprocessError:
            raise ToolError(f"{key}_command failed, or took over {COMMAND_SECONDS} s. Try it in a shell.") from None
        return str(done.stdout.partition("\n")[0])


def zone_of(user: User) -> tzinfo:
    if user.timezone:
        return ZoneInfo(user.timezone)
    from tzlocal import get_localzone

    return get_localzone()


def now_for(user: User) -> datetime:
    return datetime.now(zone_of(user))


def language_of(ctx: Context) -> str:
    """For what infer writes unasked, such as a digest."""
    by_flag = ctx.settings.source("language") == "a flag"
    return str((not by_flag and ctx.user.details.get("language")) or ctx.settings["language"] or "English")
