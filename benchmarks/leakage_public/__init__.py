"""The leak audit on public tables."""
