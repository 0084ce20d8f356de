"""Agents that work for the agent."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("tools.agent.model", str, "", "The model of subagents that name none. Default: their parent's."),
    Setting("tools.agent.max_parallel", int, 4, "How many of an agent's subagents work at once. The rest wait."),
    Setting("tools.agent.max_depth", int, 1, "How deep subagents nest. At 1 they start none of their own."),
    Setting("tools.agent.wait", bool, True, "Whether subagents run in the foreground, unless the model chooses."),
    Setting("tools.agent.mode", ("headless", "interactive"), "headless", "Interactive subagents open in tmux panes."),
    Setting("tools.agent.interactive.layout", ("vertical", "horizontal"), "vertical", "Their panes: below, or beside."),
    Setting("tools.agent.interactive.fallback", ("headless", "error"), "headless", "What happens outside tmux."),
    Setting("subagent.path", str, "", "A further folder of subagent definitions."),
    Setting("subagent.show", bool, False, "Whether subagents' prompts, calls and answers are shown.", harmless=True),
]
