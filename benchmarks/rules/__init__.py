"""Domain rules: what the searchers find, how fast, and in how much memory."""
