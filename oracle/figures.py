"""Writes numbers as the oracle's scripts give them."""


def number(value: float) -> str:
    """Return source for a number, to six places and with no trailing zeros."""
    rounded = round(value, 6) + 0.0  # adding 0.0 turns -0.0 into 0.0
    return f"{rounded:.6f}".rstrip("0").rstrip(".")
