"""The front door of domain rules."""
