"""JSON files of items: reading, checking and writing them."""
