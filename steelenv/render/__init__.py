"""Pictures of triangles, with no screen and no GPU."""
