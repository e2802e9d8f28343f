"""Checks of what `assay gate` saw in a repository."""
