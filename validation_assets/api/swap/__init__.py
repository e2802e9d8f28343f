"""The front door of the swap."""
