"""Judges that score a model's text, and the human grades that calibrate them."""
