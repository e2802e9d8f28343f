"""The things under test. Each module holds one, and imports its library only when it fits."""
