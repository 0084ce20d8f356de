"""The slash commands, once for all fronts. `table` lists them."""
