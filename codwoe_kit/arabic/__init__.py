"""Arabic text: normalisation and word forms."""
