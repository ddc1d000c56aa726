"""Sorts a sheet's numbers into those that are plainly dimensions, and those that only may be."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from steelenv.jobs.intake.call_outs import FITTING_MARK
from steelenv.jobs.intake.cells import table_cells
from steelenv.jobs.intake.figures import all_readings, lengths_in
from steelenv.jobs.intake.labels import Label
from steelenv.jobs.intake.neighbours import Neighbours
from steelenv.jobs.intake.section_names import SECTION_NAME
from steelenv.jobs.intake.sheet_text import SheetText

_REMARK = re.compile(r"(?i)\([A-Z][^()]*\)|\b(?:TYP|REF|RD)\b\.?|(?<=\d) ?MM\b")
_FIGURES = re.compile(r"[\d'\" ./,-]*\d[\d'\" ./,-]*")
_MULTIPLE = re.compile(r"(?i)(\d{1,2}) ?(?:SPA\w*\.? ?)?[@x*] ?([\d'\" ./,-]+?) ?(?:= ?([\d'\" ./,-]+))?")
_GAUGE = re.compile(r"(?i)\bGA(?:U?GE)?\b\.? ?=? ?(\d[\d'\" ./,-]*)")
_FOR_A_FITTING = re.compile(rf"\bFOR {FITTING_MARK.pattern}")
_WORD_WITH_FIGURES = re.compile(r"(?<![\w/])(?![RØ]\d|[xX]\d)[^\W\d_]+\d+\w*")
"""It finds a mark or a grade, whose number is no length."""

_BESIDE, _BELOW = (1.5, -0.2), (0, 1.2)
"""A remark stands this far from its figure, along it and across it, in multiples of its letters' size."""
_BEFORE_A_SIZE = (2, -0.3)


class Dimension(NamedTuple):
    length: float
    degrees: int | None
    """It reads this way on the page, from 0 to 179. A gauge, which is called out, has none."""
    centre: complex
    size: float
    """Its letters are of this size."""


@dataclass(frozen=True)
class Dimensions:
    """Holds a sheet's numbers in millimetres, in ascending order."""

    plain: list[Dimension]
    """Each of these stands alone, as a dimension does, is in no table, and is not said to be a fitting's."""
    numbers: list[float]
    """These are all of them, in every reading."""
    section_degrees: set[int]
    """The names of sections read these ways. One on a dimension's line reads along its member."""

    @classmethod
    def of(cls, text: SheetText, is_metric: bool) -> "Dimensions":
        plain = [dimension for labels in text.pages for dimension in _plain_dimensions(labels, is_metric)]
        without_names = _WORD_WITH_FIGURES.sub("|", SECTION_NAME.sub("|", text.lines))
        numbers = all_readings(without_names, is_metric) | {dimension.length for dimension in plain}
        ways = {
            label.degrees % 180
            for labels in text.pages
            for label in labels
            if SECTION_NAME.search(label.text)
        }
        return cls(plain=sorted(plain, key=_length), numbers=sorted(numbers), section_degrees=ways)

    def plain_near(self, length: float, tolerance: float) -> range:
        """Return the indexes of the plain dimensions that are within the tolerance of a length."""
        first = bisect_left(self.plain, length - tolerance, key=_length)
        return range(first, bisect_right(self.plain, length + tolerance, key=_length))

    def has_number(self, length: float, tolerance: float) -> bool:
        return bisect_left(self.numbers, length - tolerance) < bisect_right(self.numbers, length + tolerance)


def _length(dimension: Dimension) -> float:
    return dimension.length


def _plain_dimensions(labels: Sequence[Label], is_metric: bool) -> Iterator[Dimension]:
    neighbours = Neighbours(labels)
    others = table_cells(labels, neighbours)
    for label in labels:
        if _FOR_A_FITTING.search(label.text):
            others.update((label, *neighbours.of(label, *_BESIDE), *neighbours.of(label, *_BELOW)))
        elif "Ø" in label.text or "SLOTS" in label.text:  # the number before it is a count
            others.update(neighbours.of(label, *_BEFORE_A_SIZE))

    for label in labels:
        if gauge := _GAUGE.search(label.text):
            yield from (
                Dimension(length, None, label.centre, label.size)
                for length in lengths_in(gauge[1], is_metric)[:1]
            )
        if label in others:
            continue
        words, lengths = _REMARK.sub("", label.text).strip(), []
        if _FIGURES.fullmatch(words):
            lengths = lengths_in(words, is_metric)
        elif multiple := _MULTIPLE.fullmatch(words):
            lengths = lengths_in(multiple[2], is_metric) * int(multiple[1])
        yield from (Dimension(length, label.degrees % 180, label.centre, label.size) for length in lengths)
