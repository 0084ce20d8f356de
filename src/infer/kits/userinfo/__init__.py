"""A user's preferences, by key, in ai-webfetch's JSON file."""
