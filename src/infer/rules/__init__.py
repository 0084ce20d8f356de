"""What the agent must obey."""
