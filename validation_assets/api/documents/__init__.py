"""The front doors of document packs: human grading, and grading saved outputs again."""
