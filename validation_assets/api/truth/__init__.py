"""The front door of generated data."""
