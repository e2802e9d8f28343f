"""Prediction files from any framework, as a source."""
