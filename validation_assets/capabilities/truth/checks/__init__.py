"""Assertions about a prepare function, and about what a generator planted."""
