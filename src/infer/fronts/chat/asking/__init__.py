"""The panels in which the agent asks for an approval or an answer."""
