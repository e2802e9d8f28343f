"""Pure functions from evidence to findings. Each module holds one check."""
