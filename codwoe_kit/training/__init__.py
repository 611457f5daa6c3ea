"""The one training loop, with its batching, hardware choice and checkpoints."""
