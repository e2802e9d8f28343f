"""Whether a model in production still deserves its PASS."""
