"""Grades a file of answers that were made elsewhere, as an ordinary run."""
