"""Conversations through channels: each message is a job, and each job a turn."""
