"""Unattended work: model versions, the webhook, publishing and backfills."""
