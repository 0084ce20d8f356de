"""Runs jobs in order and at least once, on one daemon or on several that share a database."""
