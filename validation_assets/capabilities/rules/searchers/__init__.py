"""Ways to choose the next points to try."""
