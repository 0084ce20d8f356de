"""Messages, events, tools, the log and the loop. Nothing here does I/O."""
