"""What may be done without asking, and how the rest is asked."""
