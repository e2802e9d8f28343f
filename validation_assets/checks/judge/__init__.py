"""Checks of the judge itself."""
