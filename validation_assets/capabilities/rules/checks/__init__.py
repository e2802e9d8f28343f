"""Domain rules: the verdict on each, and the exhibits behind it."""
