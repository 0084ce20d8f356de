"""What the user does with skills, at the command line and in a chat alike."""
