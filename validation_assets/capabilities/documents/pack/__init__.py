"""Reads a document pack, in validrig's format, into ordinary cases: one a battery."""
