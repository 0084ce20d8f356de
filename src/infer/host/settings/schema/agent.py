"""How a conversation runs, and where further settings come from."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("user", str, "", "A name in users.yaml. A single user needs none."),
    Setting("agent.max_turns", int, None, "Steps for one prompt. Default: 10 in the pipe, 50 elsewhere."),
    Setting("agent.max_concurrent_tools", int, 8, "How many calls that change nothing may run at once."),
    Setting(
        "prompts.agent.system_prompt",
        str,
        "",
        "Replaces the built-in system prompt.",
        harmless=True,
        aliases=("agent.system_prompt",),
    ),
    Setting(
        "prompts.agent.custom_instructions",
        str,
        "",
        "Follows the system prompt.",
        harmless=True,
        aliases=("agent.custom_instructions",),
    ),
    Setting("prompts.agent.system_prompt_remote", str, "", "Replaces the system prompt of `infer agent --remote`."),
    Setting("prompts.agent.system_prompt_plan", str, "", "Replaces what the model is told in plan mode."),
    Setting("prompts.agent.system_prompt_auto", str, "", "Replaces what it is told on a switch to auto mode."),
    Setting("prompts.git.commit_message.system_prompt", str, "", "Replaces the instructions of `/git commit`."),
    Setting("prompts.init.prompt", str, "", "Replaces the prompt of `/init`."),
    Setting("agent.role", str, "", "Takes the system prompt from `~/.config/infer/roles/NAME.md`."),
    Setting("agent.mode", ("", "plan", "standard", "auto", "yolo"), "", "What needs approval. Default: by front."),
    Setting("agent.verify_edits", bool, True, "Remind the model once if it edits code and then runs nothing."),
    Setting("agent.code_blocks", bool, None, "Take a small model's code blocks for calls. Default: for SmolLM3."),
    Setting("agent.approval_timeout", float, 300.0, "Seconds that `--require-approval` waits for an answer."),
    Setting("config", str, "", "A settings file that beats the project's and the user's. Flag or variable only."),
    Setting("profile", str, "", "The profile in use; see `infer config use`. A project cannot choose it."),
]
