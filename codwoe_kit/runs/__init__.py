"""Recipes, model folders, and the way from a task to an upload."""
