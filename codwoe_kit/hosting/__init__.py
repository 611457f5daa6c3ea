"""The Codabench bundle, and the scoring program that a platform runs."""
