"""Settings: one schema, read from flags, variables and files."""
