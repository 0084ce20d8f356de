"""Longer measurements beside a yardstick. Each module's `compare` yields the lines of its result."""
