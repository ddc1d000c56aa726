"""Shop drawings, from the piece model. Paper is in points, with a point on it as x + yj."""
