"""The design family: choose connections that keep every hard constraint, at the least cost."""
