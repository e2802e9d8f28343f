"""Calls a prepare function, and compares what it returns with what it was given."""
