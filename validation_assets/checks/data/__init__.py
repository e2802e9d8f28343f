"""Checks of the table itself, before any fit."""
