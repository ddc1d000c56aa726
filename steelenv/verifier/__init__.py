"""Measures a solid against the numbers in a piece. It never builds the piece."""
