"""The public functions. Each builds a case and hands it to the pipeline."""
