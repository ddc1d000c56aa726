"""A run's folder: its settings, rows and transcripts."""
