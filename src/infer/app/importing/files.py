"""Carrying knowledge bases, skills and other files."""

from pathlib import Path

from infer.app.importing.move import Move
from infer.host.files import write_private


def carry_file(move: Move, what: str, target: Path, content: bytes) -> None:
    ours = target.read_bytes() if target.exists() else None
    move.carry(what, content, ours, lambda: write_private(target, content))


def carry_skills(move: Move, folder: Path) -> None:
    for manifest in sorted(folder.glob("*/SKILL.md")):
        _carry_skill(move, manifest.parent)


def _carry_skill(move: Move, skill: Path) -> None:
    target, theirs = move.folder / "skills" / skill.name, {}
    for file in filter(Path.is_file, sorted(skill.rglob("*"))):
        if file.resolve().is_relative_to(skill.resolve()):
            theirs[file.relative_to(skill)] = file.read_bytes()
        else:
            move.leave(str(file), "it is a link that leads out of its skill")

    def write() -> None:
        for name, content in theirs.items():
            write_private(target / name, content, 0o600 | (skill / name).stat().st_mode & 0o100)

    ours = {name: (target / name).read_bytes() for name in theirs if (target / name).is_file()}
    if Path("SKILL.md") in theirs:
        move.carry(f"skill {skill.name}", theirs, ours if target.exists() else None, write)
