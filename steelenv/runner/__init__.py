"""Episodes, agents and results for any family. Nothing here knows steel."""
