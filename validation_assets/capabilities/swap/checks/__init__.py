"""Checks of whether a candidate may replace the incumbent."""
