"""Writes tasks as Harbor's folders, and grades them in its containers. Nothing here imports Harbor."""
