"""Dagster resources: the cases, the device policy, the workers and Parquet evidence."""
