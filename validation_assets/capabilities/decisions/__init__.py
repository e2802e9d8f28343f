"""Thresholds, the costs of errors, and absolute limits on metrics."""
