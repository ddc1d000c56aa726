"""The assembly family: put given pieces together, and be scored on which of them touch."""
