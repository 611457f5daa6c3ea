"""Metrics, prepared gold, and scores with their per-item results."""
