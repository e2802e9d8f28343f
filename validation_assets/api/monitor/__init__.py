"""The front door of monitoring."""
