"""Systems, their recipes, and the model folders that they are saved in."""
