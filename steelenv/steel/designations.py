"""Reads a section's name, however it is spelled, as its series and its sizes."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

_NUMBER = r"\d+[- ]\d+/[1-9]\d*|\d+/[1-9]\d*|\d*\.\d+|\d+"
"""This matches a mixed number, a fraction, a decimal or a whole number."""
_SERIES_ALIASES = {
    "U": "UPN",
    "UNP": "UPN",
    "TS": "HSS",
    "IPB": "HEB",
    "IPBL": "HEA",
    "IPBV": "HEM",
    "WF": "W",
    "CFRHS": "RHS",
    "RRO": "RHS",
    "CFSHS": "SHS",
    "QRO": "SHS",
    "UKB": "UB",
    "UKC": "UC",
    "INP": "IPN",
    "CFCHS": "CHS",
    "RO": "CHS",
    "ROD": "RB",
    "RND": "RB",
    "D": "RD",
}
_TWO_SIDED_SERIES = ("L", "RSA", "UKA", "RHS", "SHS", "HSS")

_PIPE_WEIGHTS = {
    "XXS": r"XX-?S(?:TRONG)?|XXH",
    "XS": r"X-?S(?:TRONG)?|XH",
    "STD": r"STD|STANDARD",
}
"""Each weight of pipe has these spellings. The first that matches stands."""
_PIPE_SCHEDULES = {"40": ("STD", 10), "80": ("XS", 8)}
"""A schedule is the same as a weight only up to this nominal size, in inches."""

_LONGEST_NAME = 80
"""No real name is this long, and the rest of a longer one is ignored."""

# Sizes below both of these are in inches, since no metric angle or tube in use is so small and so thin.
_LARGEST_SIDE_IN_INCHES = 40
_THICKEST_WALL_IN_INCHES = 2
_DECIMAL_ROUNDING = 0.005
"""A sixteenth that is written to two decimals is off by no more than this."""


class Designation(NamedTuple):
    """The series and the sizes that every spelling of a section's name shares."""

    series: str
    sizes: tuple[float, ...]


def parse_designation(name: str) -> Designation:
    text = _normalise(name)
    if "PIPE" in text and (pipe := _pipe_by_weight(text)):
        return pipe
    letters = "".join(re.findall("[A-WYZ]", text))  # X only separates sizes
    series = _SERIES_ALIASES.get(letters, letters)
    sizes = _sizes_in(text)
    if sizes and series in _TWO_SIDED_SERIES:
        sizes = _sides_and_wall(series, sizes)
    return Designation(series=series, sizes=tuple(sizes))


def _pipe_by_weight(text: str) -> Designation | None:
    """Return a pipe that is named by its nominal size and its weight or schedule, as in PIPE3XS."""
    if schedule := re.search(r"SCH(?:EDULE|ED)?\.? ?(40|80)", text):
        weight, largest = _PIPE_SCHEDULES[schedule[1]]
        sizes = _sizes_in(text.replace(schedule[0], " "))
        if len(sizes) == 1 and sizes[0] <= largest:
            return Designation(series=f"PIPE {weight}", sizes=tuple(sizes))
    for weight, spellings in _PIPE_WEIGHTS.items():
        if re.search(spellings, text):
            return Designation(series=f"PIPE {weight}", sizes=tuple(_sizes_in(text)))
    return None


def _sizes_in(text: str) -> list[float]:
    return [_value_of(number) for number in re.findall(_NUMBER, text)]


def _normalise(name: str) -> str:
    """Return the name in capitals, with plain fractions, decimal points and single spaces."""
    text = re.sub("([\u00bc-\u00be\u215b-\u215e])", r" \1", name[:_LONGEST_NAME])  # 3½ is not 31/2
    text = unicodedata.normalize("NFKC", text).upper()
    text = text.replace("\u2044", "/").replace("_", "/")
    text = " ".join(text.split())
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.sub(r"(?<![\d/.])(\d{2,3})/(\d{2,3})/", r"\1X\2X", text)  # L100/100/10 holds no fraction


def _value_of(number: str) -> float:
    """Return the value of a number such as `3-1/2`, `3/8` or `.375`."""
    return float(sum(Fraction(part) for part in re.split("[- ]", number)))


def _sides_and_wall(series: str, sizes: list[float]) -> list[float]:
    """Return an angle's or a tube's sizes in one form: the longer side, the shorter, and the exact wall."""
    *sides, wall = sizes
    # Equal sides may be given once, but an HSS with one side is round.
    if len(sides) == 1 and series != "HSS":
        sides.append(sides[0])
    sides.sort(reverse=True)
    is_in_inches = bool(sides) and sides[0] < _LARGEST_SIDE_IN_INCHES and wall < _THICKEST_WALL_IN_INCHES
    if is_in_inches and abs(nearest_sixteenth(wall) - wall) < _DECIMAL_ROUNDING:
        wall = nearest_sixteenth(wall)
    return [*sides, wall]


def nearest_sixteenth(inches: float) -> float:
    """Undo the rounding of a detailing fraction: 0.44 is 7/16."""
    return round(inches * 16) / 16
