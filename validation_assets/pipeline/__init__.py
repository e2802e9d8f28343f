"""The steps of the pipeline: values in, values out, no Dagster."""
