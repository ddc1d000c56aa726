"""Details a small framed building from a seed. Inside this package lengths are in inches."""
