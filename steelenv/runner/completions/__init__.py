"""Reads a model's completion as an answer. Training's reward and a run share this, so they grade alike."""
