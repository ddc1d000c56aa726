"""Reads a row's values as they were exported, though pandas or NumPy has changed their types."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from steelenv.records import Record


def plain_row(row: Mapping[str, Any]) -> Record:
    return {name: plain_value(value) for name, value in row.items()}


def plain_value(value: Any) -> Any:
    """Return None for NaN, and an `int` for a whole number. Any other value is returned as it is.

    pandas marks a missing value with NaN, even among texts, and so makes floats of a column of integers.
    """
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    if isinstance(value, Integral):
        return int(value)
    number = float(value)
    if math.isnan(number):
        return None
    return int(number) if number.is_integer() else value
