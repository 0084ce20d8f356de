"""The full-screen chat: small widgets over the shared events and slash commands."""
