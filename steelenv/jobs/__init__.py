"""Jobs: the pieces of one order, as a shop receives them."""
