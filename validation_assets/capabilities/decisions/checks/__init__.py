"""Checks of thresholds and of absolute limits."""
