"""The embedded model: fetched once, and served on loopback by a process that outlives the command."""
