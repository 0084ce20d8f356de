"""One skill's files."""

import os
import re
from pathlib import Path

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.files.frontmatter import read_frontmatter
from infer.host.sandbox.boundary import Boundary, within
from infer.kits.skills.catalog import EDITABLE, OWN

NAME = r"\w[\w.:-]*"
MAX_BYTES = 1_000_000
MAX_DESCRIPTION = 1024


def read(settings: Settings, file: str, standing: str) -> tuple[Json, str]:
    """The front matter and the instructions."""
    if standing != OWN and not within(os.path.realpath(file), os.path.realpath(settings.project.folder)):
        if standing != EDITABLE:
            raise InferError(f"{file} links out of the project. If you mean it to, run `infer trust`.")
        Boundary(settings).may_read(file)
    if not os.path.isfile(file):
        raise InferError(f"{file} is gone. Put it back, or unload the skill.")
    if os.path.getsize(file) > MAX_BYTES:
        raise InferError(f"{file} is larger than 1 MB. Move the details to files beside it.")
    fields, body = read_frontmatter(Path(file))
    if not body:
        raise InferError(f"{file} has no instructions. Write them below the front matter.")
    return fields, body


def summary(settings: Settings, name: str, file: str, standing: str) -> Json:
    """The fields of its Skill."""
    if not re.fullmatch(NAME, name):
        return {"fault": f"{file}: a skill's name has only letters, digits and hyphens. Rename it."}
    try:
        fields, body = read(settings, file, standing)
    except InferError as error:
        return {"fault": str(error)}
    servers = fields.get("mcp") or ""
    return {
        "description": " ".join(str(fields.get("description") or _first_line(body)).split())[:MAX_DESCRIPTION],
        "chars": len(body),
        "is_manual": str(fields.get("disable-model-invocation")).lower() in ("true", "yes", "on", "1"),
        "servers": re.findall(r"[^\s,]+", " ".join(map(str, servers)) if isinstance(servers, list) else str(servers)),
        "remark": _remark(name, fields) if file.endswith("/SKILL.md") else "",
    }


def helper_files(folder: str) -> list[str]:
    """Relative to the folder, the shallowest first."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in ("node_modules", "__pycache__")]
        found += [os.path.relpath(f"{parent}/{name}", folder) for name in files if name[0] != "."]
    return sorted((name for name in found if name != "SKILL.md"), key=lambda name: (name.count("/"), name))


def _first_line(body: str) -> str:
    return body.partition("\n")[0].lstrip("# ")


def _remark(name: str, fields: Json) -> str:
    if missing := [key for key in ("name", "description") if not fields.get(key)]:
        return f"The front matter has no {' and no '.join(missing)}."
    return "" if fields["name"] == name else f"It goes by its folder's name, not by {fields['name']}."
