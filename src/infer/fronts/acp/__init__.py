"""The front for editors, over the Agent Client Protocol."""
