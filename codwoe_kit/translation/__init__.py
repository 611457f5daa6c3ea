"""Translation through a file, a service or a local model, with a cache on disk."""
