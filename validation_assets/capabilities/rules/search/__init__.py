"""Searches for inputs on which a model breaks a domain rule, and proves where there are none."""
