"""What users write and name: YAML, JSON and import paths; and safe writing of files."""
