"""Where the user meets the agent. A front shows events, answers questions and sends prompts."""
