"""Prompts that run at set times: their files, their timing, and how they last went."""
