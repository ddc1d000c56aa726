"""A finished PDF page, as a reader sees it: the words in a box, and whether there is ink at a point."""

import ctypes
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
import shapely
from numpy.typing import NDArray

from steelenv.drawings.scan import PDFIUM_LOCK

INCH = 25.4
THIN = (0.45, 0.6)
"""A pen that draws dimensions has one of these widths, in points, and no dashes."""
OUTLINE = 0.84
"""The pen that draws the steel's visible edges has this width."""
_HIDDEN_DASHES = 2
"""A hidden line's pattern is one dash and one gap. A centre line's has more."""
STANDOFF = 2.1
"""An extension line starts 2 points clear of the steel."""
NUMBER = r"\d+ +\d+/\d+|\d+/\d+|\d+\.\d+|\d+"

# These are in points. A PDF rounds its coordinates, so none is met exactly.
_SAME_POINT = 0.15
_SAME_LEVEL = 0.05
_BOX_SLACK = 0.1
_STROKE_SLACK = 0.02
_NUMERATOR_RISE = 0.1
_NEAR_LABEL = 250
"""An extension line ends within this many points of its dimension's label."""


class UnfairError(Exception):
    """The sheet does not say something that is graded."""


class _Letters(NamedTuple):
    letters: list[str]
    origins: NDArray[Any]
    boxes: NDArray[Any]


class _Ink(NamedTuple):
    points: NDArray[Any]
    """These are the points of every stroke."""
    lines: list[int]
    """A straight line runs to the point at each of these indexes, from the one before it."""
    thin_lines: list[int]
    outlines: list[int]
    hidden_lines: list[int]
    masks: NDArray[Any]
    """These are the white boxes behind labels."""


class Paper:
    """One page. A point on it is a complex number, in points."""

    def __init__(self, document: bytes, page: int = 0) -> None:
        with PDFIUM_LOCK, pdfium.PdfDocument(document) as pages:
            sheet = pages[page]
            self.size = sheet.get_size()
            self.letters, self.origins, self.boxes = _letters(sheet.get_textpage())
            ink = _ink(sheet)
        self.ink, self.lines, self.thin_lines, self.masks = ink.points, ink.lines, ink.thin_lines, ink.masks
        self.outlines, self.hidden_lines = ink.outlines, ink.hidden_lines

    def words(self, box: Sequence[float], way: complex) -> str:
        """Return the words that run that way in the box. Any form of fraction comes out as `1 3/8`."""
        way = way if way.real + way.imag > 0 else -way
        low, high = complex(box[0], box[1]), complex(box[2], box[3])
        x, y = self.origins.real, self.origins.imag
        inside = np.flatnonzero(
            (x > low.real - _BOX_SLACK) & (x < high.real) & (y > low.imag - _BOX_SLACK) & (y < high.imag)
        )
        rises = ((self.origins - (low + high) / 2) / way).imag
        runs = [list(run) for _, run in groupby(inside, key=rises.round().__getitem__)]
        words = ""
        for run, next_run in zip(runs, [*runs[1:], []], strict=False):
            letters = "".join(self.letters[index] for index in run)
            is_stacked = rises[run[0]] > _NUMERATOR_RISE
            is_raised = bool(next_run) and self.letters[next_run[0]] == "/"
            if (is_stacked or is_raised) and words[-1:].isdigit():
                words += " "
            words += f"{letters}/" if is_stacked else letters
        if not words:
            raise UnfairError(f"nothing is printed near {low:.0f}")
        return " ".join(words.split())

    @cached_property
    def is_metric(self) -> bool:
        """Return whether the page says that it is in millimetres."""
        return "DIMENSIONS IN mm" in "".join(self.letters)

    def length(self, words: str) -> float:
        """Return the millimetres that a figure on this page stands for."""
        if not self.is_metric:
            return millimetres(words)
        if not re.fullmatch(r"\d+(\.\d+)?", words):
            raise UnfairError(f"{words!r} is no length")
        return float(words)

    def has_ink(self, point: complex) -> bool:
        return bool((abs(self.ink - point) < _SAME_POINT).any())

    def on_lines(self, points: Sequence[complex], within: float) -> NDArray[np.bool_]:
        """Return, for each point, whether a stroke passes so near to it."""
        found = self._strokes.query(
            shapely.points(np.real(points), np.imag(points)), "dwithin", within + _STROKE_SLACK
        )
        return np.isin(np.arange(len(points)), found[0])

    @cached_property
    def _strokes(self) -> shapely.STRtree:
        ends = self.ink[np.array(self.lines)[:, None] + (-1, 0)]
        return shapely.STRtree(shapely.linestrings(ends.real, ends.imag))

    @cached_property
    def _thin_ends(self) -> NDArray[Any]:
        return np.asarray(self.ink[np.array(self.thin_lines)[:, None] + (-1, 0)])

    def length_along(self, lines: Sequence[int], start: complex, end: complex) -> float:
        """Return how much of the way between two points is drawn by some lines, such as `hidden_lines`."""
        length = abs(end - start)
        ends = (self.ink[np.array(lines, int)[:, None] + (-1, 0)] - start) / (end - start) * length
        on_the_way = ends[(abs(ends.imag) < _SAME_POINT).all(axis=1)]
        return float(np.ptp(on_the_way.real.clip(0, length), axis=1).sum())

    def is_masked(self, point: complex) -> bool:
        """Return whether the white behind some label covers it."""
        return bool(
            ((self.masks[:, :2] < (point.real, point.imag)) & (self.masks[:, 2:] > (point.real, point.imag)))
            .all(1)
            .any()
        )

    def has_line(self, point: complex, along: complex, label: complex) -> bool:
        """Return whether a stroke ends level with the point along the direction, and near the label."""
        stations = self.ink.real if along.real else self.ink.imag
        station = point.real if along.real else point.imag
        level = self.ink[abs(stations - station) < _SAME_POINT]
        return bool((abs(((level - label) / along).imag) < _NEAR_LABEL).any())

    def has_extension_line(self, point: complex, along: complex) -> bool:
        """Return whether a thin stroke, square to the direction, starts at the point or runs through it."""
        ends = (self._thin_ends - point) / along
        is_level = (abs(ends.real) < _SAME_LEVEL).all(axis=1)
        return bool(
            (is_level & (ends.imag.min(axis=1) < STANDOFF) & (ends.imag.max(axis=1) > -STANDOFF)).any()
        )


def millimetres(words: str) -> float:
    """Return the length of `7 1/2`, `20'-0 9/16"`, `7-1 3/16` or the like."""
    found = re.fullmatch(rf"(?:(\d+)'?-)? ?({NUMBER})\"?", words)
    if not found:
        raise UnfairError(f"{words!r} is no length")
    return (12 * int(found[1] or 0) + float(sum(map(Fraction, found[2].split())))) * INCH


def _letters(text: pdfium.PdfTextPage) -> _Letters:
    letters, origins, boxes = [], [], []
    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(text.count_chars()):
        if not raw.FPDFText_IsGenerated(text, index):
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            letters.append(chr(raw.FPDFText_GetUnicode(text, index)))
            origins.append(complex(x.value, y.value))
            boxes.append(text.get_charbox(index))
    return _Letters(letters=letters, origins=np.array(origins), boxes=np.array(boxes))


def _ink(page: pdfium.PdfPage) -> _Ink:
    points: list[complex] = []
    lines, thin_lines, outlines, hidden_lines, masks = [], [], [], [], []
    x, y, width = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for index in range(raw.FPDFPage_CountObjects(page)):
        path = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPath_GetDrawMode(path, fill, stroke) and stroke.value:
            raw.FPDFPageObj_GetStrokeWidth(path, width)
            dashes = raw.FPDFPageObj_GetDashCount(path)
            for number in range(raw.FPDFPath_CountSegments(path)):
                raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, number), x, y)
                if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                    lines.append(len(points))
                    if dashes == _HIDDEN_DASHES:
                        hidden_lines.append(len(points))
                    elif not dashes and round(width.value, 2) in THIN:
                        thin_lines.append(len(points))
                    elif round(width.value, 2) == OUTLINE:
                        outlines.append(len(points))
                points.append(complex(x.value, y.value))
        elif fill.value:
            masks.append(pdfium.PdfObject(path, page=page).get_bounds())
    return _Ink(np.array(points), lines, thin_lines, outlines, hidden_lines, masks=np.array(masks))
