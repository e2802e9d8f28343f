"""Checks of what a judge made of a model's outputs."""
