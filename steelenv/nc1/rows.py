"""Writes the numbers and rows of an NC1 file."""

_COLUMN_WIDTH = 9  # wide enough to line up any number that has two decimals


def format_row(face_letter: str, x: float, q: float, *numbers: float, q_letter: str = "") -> str:
    """Write one row of a block."""
    x_letter = "u" if face_letter else " "  # u says that the point is dimensioned from the bottom edge
    rest = " ".join(map(format_number, numbers))
    return f"  {face_letter:1} {format_number(x)}{x_letter} {format_number(q)}{q_letter:1} {rest}"


def format_number(value: float) -> str:
    """Write a number with two decimals, as shops expect, and with up to six where the value has them."""
    # Adding zero turns -0.0 into 0.0.
    whole, _, decimals = f"{round(value, 6) + 0.0:.6f}".partition(".")
    decimals = decimals.rstrip("0").ljust(2, "0")
    return f"{whole}.{decimals}".rjust(_COLUMN_WIDTH)
