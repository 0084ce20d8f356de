"""What has a meaning of its own in a line that the user types: `!command`, `@path`, `/think` and the like."""
