"""Small jobs on text: cutting it, comparing it, and finding JSON in it."""
