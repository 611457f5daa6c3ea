"""From a dictionary to a task: sources, target vectors and splits."""
