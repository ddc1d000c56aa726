"""Who plays an episode: a model, a script, or a user's own function."""
