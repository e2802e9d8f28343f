"""Models that read documents and answer in text."""
