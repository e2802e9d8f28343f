"""The front door of the gate."""
