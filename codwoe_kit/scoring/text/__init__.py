"""Metrics for texts, on numpy alone."""
