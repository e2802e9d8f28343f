"""Frozen types and table schemas that every other layer shares."""
