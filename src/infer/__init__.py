"""One AI agent for wherever its user works."""

__version__ = "0.1.0"
