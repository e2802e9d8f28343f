"""Checks of how rows are divided between training and test."""
