"""Turn the user's own copy of another benchmark into tasks, and say how far each can be trusted."""
