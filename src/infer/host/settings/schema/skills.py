"""Skills and knowledge bases."""

import os
from typing import TYPE_CHECKING, cast

from infer.host.settings.schema.setting import Setting

if TYPE_CHECKING:
    from infer.core import context
    from infer.host.settings.layers import Settings

# Strongest first. This order keeps both inference-gateway's and ai-webfetch's.
PARENTS = ".infer ~/.claude ~/.agents ~/.copilot .github .claude .agents ~/.infer ~/.config/tmuxai"
SKILLS = "knowledge_base.skills"

SETTINGS = [
    Setting("agent.skills.enabled", bool, True, "Whether skills are used.", aliases=(f"{SKILLS}.enabled",)),
    Setting("agent.skills.disabled_skills", list, [], "The names of skills to leave out."),
    Setting("agent.skills.directory", str, "", "The only folder of skills, in place of the usual ones."),
    Setting("agent.skills.load", list, [], "The skills that are loaded from the start."),
    Setting(f"{SKILLS}.auto_match", bool, False, "Whether a prompt loads the skill that its words fit best."),
    Setting(f"{SKILLS}.auto_match_threshold", float, 0.1, "How well they must fit, from 0 to 1."),
    Setting(f"{SKILLS}.max_l1_chars", int, 8000, "The size of the list of skills that the model gets."),
    Setting(f"{SKILLS}.truncate_desc_at", int, 200, "The most characters of one description in that list."),
    Setting(f"{SKILLS}.max_skill_chars", int, 20000, "A longer skill is cut, and the model told so. 0: no limit."),
    Setting(f"{SKILLS}.max_loaded_chars", int, 32000, "The most characters of all loaded skills. 0: no limit."),
    Setting("knowledge_base.path", str, "~/.infer/kb", "The folder of knowledge bases."),
    Setting("knowledge_base.auto_load", list, [], "The knowledge bases that every conversation gets."),
    Setting("knowledge_base.load", list, [], "Further ones, as `--kb` names them."),
]


def project_folder(settings: "context.Settings") -> str:
    return str(cast("Settings", settings).project.folder)


def skill_folders(settings: "context.Settings") -> list[str]:
    """Those that exist, strongest first."""
    if settings["agent.skills.directory"]:
        return [str(settings.path("agent.skills.directory"))]
    bases = (settings.workspace, project_folder(settings))
    folders = dict.fromkeys(
        f"{base}/{parent.removeprefix('~/')}/skills"
        for parent in PARENTS.split()
        for base in ((settings.home,) if parent[0] == "~" else bases)
    )
    return [folder for folder in folders if os.access(folder, os.F_OK)]


def may_have_skills(settings: "context.Settings") -> object:
    return settings["agent.skills.load"] or (settings["agent.skills.enabled"] and skill_folders(settings))
