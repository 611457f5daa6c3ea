"""Writing whole or not at all, and only over the kit's own files."""
