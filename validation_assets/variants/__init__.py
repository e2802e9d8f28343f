"""Probes that change a model's input and record what it answers."""
