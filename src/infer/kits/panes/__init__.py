"""Pair mode: the agent reads the panes of its tmux window, and types into one of them."""
