"""Beside the user in tmux: the chat, a watch on the panes, and subagents in panes of their own."""
