"""Many runs as one static site."""
