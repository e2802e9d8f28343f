"""Monitoring beside Evidently and NannyML."""
