"""What kits and rules share about tools: their other names, their settings, and asking leave for a call."""
