"""Frozen runs as HTML and Markdown."""
