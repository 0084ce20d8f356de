"""Skills and knowledge bases."""

from infer.host.settings.schema.setting import Setting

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
