"""The assay command. Each verb is one module."""
