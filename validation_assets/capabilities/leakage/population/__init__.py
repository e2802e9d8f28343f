"""Whether the test rows resemble an unlabelled sample of the population."""
