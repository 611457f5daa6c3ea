"""The definition-modelling track: its speed beside the official code, and its systems."""
