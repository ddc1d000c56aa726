"""Judges a page by its lines: whether it is a scan, is cut off, or has dimensions and no steel.

Only the box around each path is read, which is quick. A path of many strokes therefore looks like more ink
than it is, and the doubt goes in the sheet's favour.
"""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from steelenv.jobs.intake.labels import Label
from steelenv.jobs.intake.letters import Bounds

_LEAST_PATHS = 8
"""A page with this many paths is taken for a drawing. A letter has at most a few rules."""
_PAGE_SHARE = 0.8
"""A box with this share of the page's width and of its height is a border, a background or a scan."""
_BLEED = 3
"""A line on the page's very edge may pass it by this many points."""
_LEAST_CUT_LINES = 2
"""One line that leaves the page is a stray. A border that does so is two."""
_DEEPEST_FORM = 8

# These are in multiples of the size of a dimension's letters.
_LINE_WIDTH = 0.25
_LINE_DISTANCE = 1.2
"""A dimension's line is no further than this from the middle of its figure."""
_LEAST_LINE_LENGTH = 8
_END_SLACK = 1
"""A dimension's line may overrun its extension lines by this much."""
_STEEL_DISTANCE = 10
"""The steel begins no further than this beyond the extension lines, which may stop at a fitting."""
_MOST_CANDIDATES = 20
"""Only so many of the longest lines are tried as the overall dimension."""

_OFF_CENTRE = 0.1
"""A figure stands within this share of its line's length from the line's middle."""
_LEAST_COVER = 0.6
"""Steel runs along at least this share of its overall dimension, whatever breaks and work points it has."""


@dataclass(frozen=True)
class Ink:
    has_graphics: bool = False
    """The page has an image or many lines, as a letter that names a mark does not."""
    is_scan: bool = False
    """An image fills the page, so any text on it was recognised or added later."""
    is_cut_off: bool = False
    lacks_steel: bool = False
    """The page has no lines, or none along its longest dimension."""


def read_ink(page: Any, page_box: Bounds, labels: Sequence[Label]) -> Ink:
    """Return what the lines and images of a page of PDFium's show."""
    from pypdfium2 import raw

    paths, images = [], []
    for kind, box in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, _DEEPEST_FORM):
        if kind == raw.FPDF_PAGEOBJ_PATH:
            paths.append(box)
        else:
            images.append(box)
    lines = [box for box in paths if not _fills(box, page_box)]
    return Ink(
        has_graphics=len(paths) >= _LEAST_PATHS or bool(images),
        is_scan=any(_fills(box, page_box) for box in images),
        is_cut_off=sum(_leaves(box, page_box) for box in lines) >= _LEAST_CUT_LINES,
        lacks_steel=not images and (not paths or _has_bare_dimension(lines, labels)),
    )


def _objects(holder: Any, count: Any, get: Any, depth: int) -> Iterator[tuple[int, Bounds]]:
    """Yield the type and the box of each path and image of a page or a form, and of the forms within it."""
    from pypdfium2 import PdfMatrix, raw

    edges = [ctypes.c_float() for _ in range(4)]
    left, bottom, right, top = edges
    for index in range(count(holder)):
        item = get(holder, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            if raw.FPDFPageObj_GetBounds(item, *edges):
                yield kind, (left.value, bottom.value, right.value, top.value)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth:
            raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
            placing = PdfMatrix.from_raw(matrix)
            for inner, box in _objects(
                item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, depth - 1
            ):
                yield inner, placing.on_rect(*box)


def _fills(box: Bounds, page: Bounds) -> bool:
    return all(box[axis + 2] - box[axis] > _PAGE_SHARE * (page[axis + 2] - page[axis]) for axis in (0, 1))


def _leaves(box: Bounds, page: Bounds) -> bool:
    """Return whether a box lies partly on the page and partly off it."""
    left, bottom, right, top = page
    is_off = (
        box[0] < left - _BLEED or box[1] < bottom - _BLEED or box[2] > right + _BLEED or box[3] > top + _BLEED
    )
    return is_off and box[0] < right and box[1] < top and box[2] > left and box[3] > bottom


def _has_bare_dimension(lines: list[Bounds], labels: Sequence[Label]) -> bool:
    """Return whether the page's longest dimension, level or upright, has no steel beside it."""
    figures = [label for label in labels if any(map(str.isdigit, label.text))]
    level = [(label.centre, label.size) for label in figures if label.degrees in (0, 180)]
    # An upright dimension is a level one once x and y are exchanged.
    upright = [(1j * label.centre.conjugate(), label.size) for label in figures if label.degrees in (90, 270)]
    exchanged = [(bottom, left, top, right) for left, bottom, right, top in lines]
    found = [*_longest_dimension(lines, level), *_longest_dimension(exchanged, upright)]
    return bool(found) and max(found)[1] < _LEAST_COVER


def _longest_dimension(
    lines: list[Bounds], figures: list[tuple[complex, float]]
) -> Iterator[tuple[float, float]]:
    """Yield the length of the longest level dimension, if any, and the share that has ink beside it."""
    if not figures:
        return
    thickest = _LINE_WIDTH * max(size for _, size in figures)
    level_lines = sorted(
        (box for box in lines if box[3] - box[1] < thickest), key=lambda box: box[0] - box[2]
    )
    for line in level_lines[:_MOST_CANDIDATES]:
        left, y, right, _ = line
        length = right - left
        for centre, size in figures:
            is_its_figure = (
                abs(centre.imag - y) < _LINE_DISTANCE * size
                and abs(centre.real - (left + right) / 2) < _OFF_CENTRE * length
            )
            if is_its_figure and length > _LEAST_LINE_LENGTH * size and (reach := _reach(line, size, lines)):
                yield length, _cover(line, size, reach, lines)
                return


def _reach(line: Bounds, size: float, lines: list[Bounds]) -> tuple[float, float] | None:
    """Return the levels between which a dimension's steel must show, if it has both extension lines."""
    left, y, right, _ = line
    slack = _END_SLACK * size
    crossing = [box for box in lines if box[2] - box[0] < _LINE_WIDTH * size and box[1] <= y <= box[3]]
    at_ends = [[box for box in crossing if abs(box[0] - end) < slack] for end in (left, right)]
    if not all(at_ends):
        return None
    bottom = min(box[1] for boxes in at_ends for box in boxes)
    top = max(box[3] for boxes in at_ends for box in boxes)
    return bottom - _STEEL_DISTANCE * size, top + _STEEL_DISTANCE * size


def _cover(line: Bounds, size: float, reach: tuple[float, float], lines: list[Bounds]) -> float:
    """Return the share of a dimension's length along which other ink lies within reach."""
    left, y, right, _ = line
    low, high = reach
    slack = _LINE_WIDTH * size
    beside = [box for box in lines if box[3] > low and box[1] < high and max(y - box[1], box[3] - y) > slack]
    covered, end = 0.0, left
    for box in sorted(beside):
        if (stop := min(box[2], right)) > end:
            covered += max(stop - max(box[0], end), 0)
            end = stop
    return covered / (right - left)
