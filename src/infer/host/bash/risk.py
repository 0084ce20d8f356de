"""The mark beside a command that awaits approval. It informs the user, and decides nothing."""

from typing import Literal

from infer.host.bash.parts import Unclear
from infer.host.bash.patterns import may_match
from infer.host.bash.read_only import only_reads
from infer.host.bash.wrapped import HiddenCode, commands_run_by

DANGEROUS = """sudo, doas, su, eval, dd, mkfs*, fdisk, shred, shutdown, reboot, killall, pkill, kill -9, crontab -r,
    rm -r, rm -R, rm --recursive, find -delete, chmod -R, chmod *+x, chmod 777, chown -R, python* -c, node -e, perl -e,
    ruby -e, git push -f, git push --force*, git push --delete, git reset --hard, git clean -f, git branch -D,
    systemctl stop, systemctl disable, service * stop, apt* remove, apt* purge, dnf remove, yum remove, pip* uninstall,
    brew uninstall, kubectl delete, terraform destroy, docker * prune, dropdb, psql DROP*, mysql DROP*"""


def risk_of(line: str) -> Literal["safe", "unknown", "danger"]:
    if only_reads(line):
        return "safe"
    try:
        commands = commands_run_by(line)
    except Unclear as unclear:
        return "danger" if isinstance(unclear, HiddenCode) else "unknown"
    is_dangerous = any(may_match(pattern, command) for pattern in DANGEROUS.split(",") for command in commands)
    return "danger" if is_dangerous else "unknown"


def risk_of_typing(text: str) -> Literal["unknown", "danger"]:
    """What a program makes of text is never known to be safe."""
    return "danger" if risk_of(text) == "danger" else "unknown"
