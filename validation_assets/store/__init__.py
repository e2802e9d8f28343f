"""The evidence store: a cache of finished work, and write-once runs."""
