"""Reads a page's letters with their sizes and places, and gathers them into runs."""

import cmath
import ctypes
import math
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Bounds = tuple[float, float, float, float]
"""These are a box's left, bottom, right and top, in points."""

UNREADABLE = "\ufffd"
"""It stands for a letter whose font does not say which it is."""

# These are in multiples of a letter's size.
SPACE = 0.17
"""A wider gap is a space. The space of a narrow font is 0.22 wide."""
OVERLAP = 0.3
"""Kerning takes a letter no further than this back over the one before it."""
_WIDEST_GAP = 0.5
_WIDEST_TYPED_GAP = 0.9
"""It allows for two or three typed spaces, of which PDFium reports only one."""
_SAME_LEVEL = 0.04
_USUAL_ADVANCE = 0.55


@dataclass(slots=True)
class Run:
    """A run is some letters of one size on one baseline, measured in the frame in which they read level."""

    text: str
    degrees: int
    """It is turned this far anticlockwise on the page."""
    left: float
    right: float
    baseline: float
    size: float


def direction_of(degrees: int) -> complex:
    return cmath.rect(1, math.radians(degrees))


def read_runs(text_page: Any, page_box: Bounds) -> list[Run]:
    """Return the runs that can be seen on a page of PDFium's, in the order of its text."""
    runs: list[Run] = []
    follows_space = False
    for letter in _letters(text_page, page_box):
        if letter is None:
            follows_space = True
            continue
        if runs and _continues(runs[-1], letter, follows_space):
            run = runs[-1]
            is_apart = follows_space or letter.left - run.right > SPACE * run.size
            run.text += f" {letter.text}" if is_apart else letter.text
            run.right = letter.right
        elif letter.text != "_":  # some programs rule a fraction's bar with underscores
            runs.append(letter)
        follows_space = False
    return runs


def _continues(run: Run, letter: Run, follows_space: bool) -> bool:
    slack = _SAME_LEVEL * run.size
    return (
        letter.degrees == run.degrees
        and abs(letter.size - run.size) < slack
        and abs(letter.baseline - run.baseline) < slack
        and -OVERLAP
        < (letter.left - run.right) / run.size
        < (_WIDEST_TYPED_GAP if follows_space else _WIDEST_GAP)
    )


def _letters(text_page: Any, page_box: Bounds) -> Iterator[Run | None]:
    """Yield each letter as a run of its own, and None for a typed space."""
    from pypdfium2 import raw

    handle = text_page.raw
    x, y, matrix, box = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), raw.FS_RECTF()
    left, bottom, right, top = page_box
    for index in range(text_page.count_chars()):
        letter = _printable(raw.FPDFText_GetUnicode(handle, index))
        if letter.isspace():
            if not raw.FPDFText_IsGenerated(handle, index):
                yield None
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        font_size = raw.FPDFText_GetFontSize(handle, index)
        size = abs(font_size) * math.hypot(matrix.c, matrix.d)
        if not (left <= x.value <= right and bottom <= y.value <= top and 0 < size < math.inf):
            continue
        degrees = round(math.degrees(math.atan2(matrix.b * font_size, matrix.a * font_size))) % 360
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        if degrees % 90:  # its box is square to the page, and so says little of its width
            advance = _USUAL_ADVANCE * size
        else:
            advance = box.top - box.bottom if degrees % 180 else box.right - box.left
        origin = complex(x.value, y.value) / direction_of(degrees)
        yield Run(letter, degrees, origin.real, origin.real + advance, origin.imag, size)


def _printable(code: int) -> str:
    if code == 2:  # PDFium reports a hyphen at the end of a line so
        return "-"
    letter = chr(code) if code <= sys.maxunicode else UNREADABLE
    return letter if letter.isspace() or not unicodedata.category(letter).startswith("C") else UNREADABLE
