"""The one reader and writer of entries and submissions, and their checks."""
