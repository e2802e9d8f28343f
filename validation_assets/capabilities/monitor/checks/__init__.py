"""The checks of a monitored model."""
