"""Reads the numbers in a line of text as lengths, in feet and inches or in millimetres."""

import re
from collections.abc import Iterator

from steelenv.steel.inches import INCH

FRACTION = r"\d{1,2}/(?:64|32|16|8|4|2)(?![\d/])"
DECIMAL = r"\d{1,6}(?:[.,]\d{1,4})?"
NUMBER_START = r"(?<![\d./])"

_FEET_AND_INCHES = re.compile(
    rf"""{NUMBER_START}
    (?: (?P<feet>\d{{1,3}}) (?: '[ ]?-?[ ]? | -(?=(?:1[01]|\d)(?![\d/.])) ) )?  # a foot sign is optional
    (?: (?:(?P<whole>\d{{1,3}})(?P<link>[ -]))? (?P<fraction>{FRACTION})
      | (?P<decimal>\d{{0,3}}\.\d+|\d{{1,3}}) (?![\d/']) )
    | {NUMBER_START} (?P<only_feet>\d{{1,3}})'
    """,
    re.VERBOSE,
)
_MILLIMETRES = re.compile(rf"{NUMBER_START}{DECIMAL}(?![\d/'\"])")
_GROUPED_THOUSANDS = re.compile(rf"{NUMBER_START}\d{{1,2}}[ ,.]\d{{3}}(?![\d/])")


def lengths_in(text: str, is_metric: bool) -> list[float]:
    """Return each number in millimetres, in its likeliest reading."""
    if is_metric:
        return [float(number.replace(",", ".")) for number in _MILLIMETRES.findall(text)]
    return [INCH * _inches(found) for found in _FEET_AND_INCHES.finditer(text)]


def all_readings(text: str, is_metric: bool) -> set[float]:
    """Return each number in millimetres, in every way that it may be read."""
    readings = set(lengths_in(text, is_metric))
    if is_metric:  # a comma or a point may also part thousands
        return readings | {float(re.sub(r"\D", "", number)) for number in _GROUPED_THOUSANDS.findall(text)}
    return readings | {
        INCH * other for found in _FEET_AND_INCHES.finditer(text) for other in _other_inches(found)
    }


def _inches(found: re.Match[str]) -> float:
    feet = int(found["feet"] or found["only_feet"] or 0)
    return 12 * feet + int(found["whole"] or 0) + _rest(found)


def _rest(found: re.Match[str]) -> float:
    """Return the fraction, or else the decimal inches."""
    if not found["fraction"]:
        return float(found["decimal"] or 0)
    numerator, denominator = found["fraction"].split("/")
    return int(numerator) / int(denominator)


def _other_inches(found: re.Match[str]) -> Iterator[float]:
    whole = int(found["whole"] or 0)
    if found["feet"] and "'" not in found[0]:  # the feet may be a count, as in 4-1 1/16 HOLES
        yield whole + _rest(found)
    if whole and not found["feet"]:  # the whole number may be a count, or another dimension
        yield _rest(found)
        yield whole
        if found["link"] == "-":  # or it is the feet, and the inches have run into the numerator
            digits, denominator = found["fraction"].split("/")
            yield 12 * whole + _rest(found)
            if len(digits) > 1:
                yield 12 * whole + int(digits[0]) + int(digits[1]) / int(denominator)
