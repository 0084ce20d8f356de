"""The further agents that a user has defined or listed."""
