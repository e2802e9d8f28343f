"""Sources of examples, and the ways to split them."""
