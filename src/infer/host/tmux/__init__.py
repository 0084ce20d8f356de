"""The user's tmux server, and the terminals and shells in its panes."""
