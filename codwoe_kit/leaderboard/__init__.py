"""Ranking rules, and one board rendered many ways."""
