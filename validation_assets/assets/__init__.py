"""The Dagster graph: assets, checks, partitions, jobs, schedule and sensors."""
