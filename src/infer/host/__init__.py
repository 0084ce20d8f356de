"""The machine: HTTP, processes, the sandbox, stores and settings files."""
