"""Checks for columns that give the answer away."""
