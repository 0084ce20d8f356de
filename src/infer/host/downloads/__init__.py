"""Getting a model from a hub: once, resumably and with progress."""
