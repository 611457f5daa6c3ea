"""The network parts and settings that systems are made of."""
