"""YAML and other tools' formats to a validated case."""
