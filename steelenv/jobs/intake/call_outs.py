"""Reads the hole sizes on a sheet, and tells whose holes each is about."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from steelenv.jobs.intake.figures import DECIMAL, FRACTION, NUMBER_START, all_readings, lengths_in
from steelenv.jobs.intake.labels import Label
from steelenv.jobs.intake.neighbours import Neighbours
from steelenv.jobs.intake.sheet_text import SheetText, turned_round

_SIZE = rf"""(?:\d[ -])?{FRACTION}"?|{DECIMAL}"?"""
_DIAMETER = re.compile(
    rf"""{NUMBER_START}((?:\d[ -])?{FRACTION}|\d(?= ?"))(?: ?")? ?(?:Ø|DIA\b\.?)"""
    rf"|Ø ?({_SIZE})"
    rf"|{NUMBER_START}({_SIZE}) ?(?:Ø(?! ?\d)|DIA\b\.?)"
)
"""A size in inches before the sign wins (13/16Ø 4), then a size after it (4 Ø22), then any before it."""
_HOLE_WORD = re.compile(r"(?i)\b(?:HOLES?|HLS|SLOTS?|SLOTTED|[SL]SL)\b")
_FASTENER = re.compile(
    r"(?i)(?<![A-Z])(?:(?:BOLT|STUD|ROD|ANCHOR|ANCH|PIPE|(?:RE)?BAR|WASHER|NUT|SCREW)S?|HILTI|KWIK|HSA|DBA|H\.?S\.?"
    r"|A\.B|A(?:307|325|490)[NX]?|F\d{4})(?![A-Z\d])"
)
_DEFAULT = re.compile(
    r"(?i)\bU[./]?(?:N[./]?O|O[./]?N)\b|\bU[./]N\b|\bUNLESS\b|\bEXCEPT\b|\b(?:ALL|OPEN) HOLES\b"
)
_HEADING = re.compile(r"(?i)(?:\w+ )?HOLES?(?: SIZE| DIA\.?| Ø)? ?:?")
_IN_THE_MEMBER = re.compile(r"(?i)\bIN (?:BEAM|COL|MAIN|MEMBER|WEB|FL|GIRDER|BRACE)")
FITTING_MARK = re.compile(r"\b[a-z]{1,3}\d{1,6}\b")
"""Most shops mark a fitting with small letters and a number."""

_LEAST_METRIC_DIAMETER = 4
"""No hole in steel is smaller in millimetres, so a smaller bare number is in inches."""

# These say how far other labels may be from a size, along it and across it, in multiples of its letters.
_SAME_NOTE = (2, 1.2)
_TWO_LINES_AWAY = (2, 2.4)
_SAME_CELL = (6, 1.5)
_SAME_ROW = (20, -0.3)


class Owner(Enum):
    """Says whose holes a size is about."""

    PIECE = auto()
    """It is a call-out that names no other piece."""
    FITTING = auto()
    """It stands under another piece's mark."""
    ANY = auto()
    """It is the shop's default or is loosely worded, so the piece may have such holes and need not."""


class HoleSize(NamedTuple):
    millimetres: float
    words: str
    owner: Owner


def hole_sizes(text: SheetText, own_mark: str) -> list[HoleSize]:
    """Return each size that the sheet gives to holes. The size of a bolt, a stud or an anchor is left out."""
    own = {mark.casefold() for mark in (own_mark, *turned_round(own_mark))}
    sizes: list[HoleSize] = []
    for labels in text.pages:
        neighbours = Neighbours(labels)
        for label in labels:
            sizes += _diameters(label, neighbours, own)
            if _HOLE_WORD.search(label.text):
                sizes += _loose_sizes(label, neighbours)
    return sizes


def _diameters(label: Label, neighbours: Neighbours, own_marks: set[str]) -> Iterator[HoleSize]:
    for found in _DIAMETER.finditer(label.text):
        is_for_holes = bool(_HOLE_WORD.search(label.text))
        if _FASTENER.search(label.text) and not is_for_holes:
            return
        note = [label, *neighbours.of(label, *_SAME_NOTE)]
        # A bill may have the size in one column, and what it is the size of in another.
        may_be_fastener = any(
            _FASTENER.search(each.text) for each in (*note, *neighbours.of(label, *_SAME_ROW))
        )
        remarks = [each for each in note if each is label or not any(map(str.isdigit, each.text))]
        is_default = any(_DEFAULT.search(each.text) for each in remarks) or any(
            _HEADING.fullmatch(each.text) for each in neighbours.of(label, *_SAME_CELL)
        )
        near = (label, *neighbours.of(label, *_TWO_LINES_AWAY))
        marks = {mark for each in near for mark in FITTING_MARK.findall(each.text)}
        if is_default or may_be_fastener or label.text.upper().startswith("HOLES"):
            owner = Owner.ANY
        elif marks - own_marks and not any(_IN_THE_MEMBER.search(each.text) for each in note):
            owner = Owner.FITTING
        else:
            owner = Owner.PIECE
        size = found[1] or found[2] or found[3]
        is_in_inches = (
            bool(found[1])
            or "/" in size
            or '"' in size
            or float(size.replace(",", ".")) < _LEAST_METRIC_DIAMETER
        )
        millimetres = lengths_in(
            size if not is_in_inches else size.replace(",", "."), is_metric=not is_in_inches
        )
        for each in millimetres[:1]:
            yield HoleSize(each, found[0], owner)


def _loose_sizes(label: Label, neighbours: Neighbours) -> Iterator[HoleSize]:
    """Yield every number in a line about holes, and in the cells next to it if it is only a heading."""
    has_no_number = not any(map(str.isdigit, label.text))
    cells = neighbours.of(label, *_SAME_CELL) if has_no_number else []
    for each in (label, *cells):
        for is_metric in (False, True):
            yield from (HoleSize(size, each.text, Owner.ANY) for size in all_readings(each.text, is_metric))
