"""Lasting memory: Markdown fact files, and an index that conversations begin with."""
