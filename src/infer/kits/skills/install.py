"""Copying a skill out of a git repository."""

import base64
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.host.processes import run
from infer.host.sandbox.search_path import safe_environment
from infer.kits.skills.catalog import OWN
from infer.kits.skills.reading import summary

GITHUB = "https://github.com/"
DEFAULT_OWNER = "inference-gateway"
GIT = (
    "git",
    *("-c", "core.hooksPath=/dev/null", "-c", "protocol.ext.allow=never"),
    *("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"),  # or it waits on a silent server for ever
)


class Source(NamedTuple):
    url: str
    tree: str = "HEAD"  # a ref, then perhaps a path; either may have slashes
    name: str = ""


def install(settings: Settings, typed: str, folder: Path, cancel: Cancel | None, *, overwrite: bool) -> Path:
    """The skill's new folder, within `folder`. Without `cancel`, ssh has the terminal to ask for a passphrase."""
    source = _source(settings, typed)
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, re.split("[/:]", source.url.rstrip("/").removesuffix(".git"))[-1].strip(".") or "skill")
        skill = _choose(_fetch(settings, source, clone.resolve(), cancel), source.name, typed)
        shutil.rmtree(clone / ".git")
        _check(settings, skill)
        target = folder / skill.name
        if target.exists() and not overwrite:
            raise InferError(f"{target} exists already. Add --overwrite to replace it.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as beside:
            draft = shutil.copytree(skill, Path(beside, "new"), symlinks=True)
            if target.exists():
                target.rename(Path(beside, "old"))
            return draft.rename(target)


def _source(settings: Settings, typed: str) -> Source:
    url, _, name = typed.partition("#")
    if page := re.fullmatch(rf"({re.escape(GITHUB)}[^/]+/[^/]+)/(?:tree|blob)/([^?]+).*", url):
        return Source(page[1], unquote(page[2]).removesuffix("/SKILL.md").strip("/"), name)
    if short := re.fullmatch(r"(?:([\w-]+)/)?(\w[\w.-]*)", typed):
        return Source(f"{GITHUB}{short[1] or DEFAULT_OWNER}/skills", name=short[2])
    if url.startswith((".", "/")):
        return Source(str((settings.workspace / url).resolve()), name=name)
    if ":" not in url or url.startswith("-"):
        raise UsageError(f"Cannot install {typed}. Give a NAME, OWNER/NAME, a GitHub folder's URL or a git URL.")
    return Source(url, name=name)


def _fetch(settings: Settings, source: Source, clone: Path, cancel: Cancel | None) -> Path:
    """The folder that the source points to, checked out."""
    clone.mkdir()
    _git(settings, clone, cancel, "init", "--template=")
    parts, failures = source.tree.split("/"), []
    for length in range(1, len(parts) + 1):
        try:
            _git(settings, clone, cancel, "fetch", "--depth=1", "--", source.url, "/".join(parts[:length]))
        except InferError as error:
            failures.append(error)
            continue
        _git(settings, clone, cancel, "checkout", "FETCH_HEAD")
        if not (top := clone.joinpath(*parts[length:]).resolve()).is_relative_to(clone):
            raise InferError(f"{source.tree} leads out of the repository, so nothing was installed.")
        return top
    raise InferError(f"Cannot fetch the skill ({failures[0]}). Check the address; a private one needs GITHUB_TOKEN.")


def _git(settings: Settings, clone: Path, cancel: Cancel | None, *arguments: str) -> None:
    variables = safe_environment(settings).items()
    env = {name: value for name, value in variables if not re.match("GIT_(DIR|WORK_TREE|INDEX)", name)}
    if token := settings.variable("GITHUB_TOKEN") or settings.variable("GH_TOKEN"):
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        count = int(env.get("GIT_CONFIG_COUNT") or 0)
        env["GIT_CONFIG_COUNT"] = str(count + 1)
        env[f"GIT_CONFIG_KEY_{count}"] = f"http.{GITHUB}.extraHeader"
        env[f"GIT_CONFIG_VALUE_{count}"] = f"Authorization: Basic {login}"
    env["GIT_TERMINAL_PROMPT"] = "0"
    done = run([*GIT, *arguments], cancel or Cancel(), None, cwd=clone, env=env, start_new_session=bool(cancel))
    if done.returncode:
        raise InferError(done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))


def _choose(top: Path, name: str, typed: str) -> Path:
    folders = sorted((file.parent for file in top.rglob("SKILL.md")), key=lambda each: (len(each.parts), each))
    fitting = [each for each in folders if name in ("", each.name) and not each.is_symlink()]
    if fitting and (name or len(fitting) == 1 or fitting[0] == top):
        return fitting[0]
    names = ", ".join(dict.fromkeys(each.name for each in folders))
    if fitting:
        raise UsageError(f"There are several skills: {names}. Choose one with {typed}#NAME.")
    raise InferError(f"There is no such skill at {typed}. " + (f"It has: {names}." if names else "It has no SKILL.md."))


def _check(settings: Settings, skill: Path) -> None:
    """A link may only point downward, since the folder is about to move."""
    for link in filter(Path.is_symlink, skill.rglob("*")):
        if link.readlink().is_absolute() or ".." in link.readlink().parts:
            raise InferError(f"{link.relative_to(skill.parent)} links out of its folder, so nothing was installed.")
    if fault := summary(settings, skill.name, f"{skill}/SKILL.md", OWN).get("fault"):
        raise InferError(f"Nothing was installed. {fault.replace(f'{skill.parent}/', '')}")
