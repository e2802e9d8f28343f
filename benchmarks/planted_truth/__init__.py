"""Tests the tests: the planted-truth pack against correct and broken pipelines."""
