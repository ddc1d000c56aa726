"""The project folder: each of its papers, made from the key. The same key gives the same bytes."""
