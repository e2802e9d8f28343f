"""Metrics, intervals and agreement: arrays in, estimates out."""
