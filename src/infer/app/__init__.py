"""From settings and a profile to an assembled agent, and the slash commands that all fronts share."""
