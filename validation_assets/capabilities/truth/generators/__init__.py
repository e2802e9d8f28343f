"""Generators: synthetic source tables whose truth is known by construction."""
