"""Whom the agent asks."""
