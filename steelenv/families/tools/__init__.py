"""Tools that more than one family can offer."""
