"""From argv to one front or housekeeping command, imported by name."""
