"""Fetching from the web within the user's limits, searching it, and turning its pages into Markdown."""
