"""New versions of a model: finding them, and validating each one once."""
