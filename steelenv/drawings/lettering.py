"""This module typesets one line of text, with its fractions in the shop's form."""

import re
import threading
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from steelenv.drawings.paper import HORIZONTAL, Box
from steelenv.drawings.styles import Style

FONT_LOCK = threading.RLock()
"""Hold this while writing a PDF, since ReportLab keeps each document's subsets on the shared font."""

_FONTS = Path(__file__).parents[1] / "data" / "fonts"

# These are multiples of the font's size.
STACKED_LINE_HEIGHT = 1.36
_PLAIN_LINE_HEIGHT = 1.05
_BASELINE = -0.35  # from the middle of the line
_FRACTION_SIZE = 0.7
_SPACE_BEFORE_FRACTION = 0.12
_SPACE_AFTER_FRACTION = 0.08
_FRACTION_KERN = 0.04  # A close stack is drawn back towards its whole number,
_TILDE_KERN = 0.08  # and a call-out's count and size towards the tilde between them.

# These are measured from a fraction's bar, in multiples of the size of its digits.
_NUMERATOR_BASELINE = 0.16
_DENOMINATOR_BASELINE = -0.87

_CLOSE_FRACTION = r"(?:(?<=\d)[ -])?(?<![/\d])(\d+/\d+)(?![/\d])"
"""This finds a fraction with the space or hyphen after its whole number, and passes over a date."""


class _FractionForm(NamedTuple):
    """This sets a fraction hard against its whole number. Its lengths are multiples of the font's size."""

    digits: float
    numerator: float
    """The numerator's baseline is this far above the middle of the line."""
    denominator: float
    bar: float | None
    """A fraction with no bar has a slash, and its digits stand side by side."""
    line_height: float


_OPEN_STACK = _FractionForm(digits=0.64, numerator=0.12, denominator=-0.52, bar=0.035, line_height=1.3)
_TIGHT_STACK = _FractionForm(digits=0.64, numerator=0.045, denominator=-0.46, bar=-0.02, line_height=1.05)
"""A note's fraction is squeezed into the height of its other letters."""
_RAISED = _FractionForm(digits=0.82, numerator=-0.12, denominator=_BASELINE, bar=None, line_height=1.05)


@dataclass(frozen=True)
class TextRun:
    """A run is some letters of one size on one baseline. A run with no letters is a fraction's bar."""

    letters: str
    start: complex
    """Where its baseline starts, measured from the middle of the line's left end."""
    size: float
    width: float


@dataclass(eq=False)
class Text:
    """A text is one typeset line, and its place on the paper."""

    words: str
    font: str
    runs: tuple[TextRun, ...] = field(repr=False)
    width: float
    height: float
    centre: complex = 0j
    direction: complex = HORIZONTAL
    """The direction of its line, along one of the paper's axes."""

    @property
    def corners(self) -> tuple[complex, complex]:
        """Return the lower left corner and the upper right one."""
        if self.direction.real:
            half_diagonal = complex(self.width, self.height) / 2
        else:
            half_diagonal = complex(self.height, self.width) / 2
        return self.centre - half_diagonal, self.centre + half_diagonal

    @property
    def box(self) -> Box:
        low, high = self.corners
        return Box(low.real, low.imag, high.real, high.imag)

    def at(self, centre: complex, direction: complex = HORIZONTAL) -> "Text":
        """Return a copy at another place."""
        return Text(
            words=self.words,
            font=self.font,
            runs=self.runs,
            width=self.width,
            height=self.height,
            centre=centre,
            direction=direction,
        )


class _TypesetLine(NamedTuple):
    runs: tuple[TextRun, ...]
    width: float
    height: float


def typeset(words: str, style: Style, size: float | None = None, stack: bool = False) -> Text:
    """Return the words as a text at the origin. `stack` stacks their fractions, if the style does that."""
    size = size or style.text_size
    if style.fractions != "mixed":
        stacked = _OPEN_STACK if stack else _TIGHT_STACK
        line = _typeset_close(words, style.font, size, _RAISED if style.fractions == "raised" else stacked)
        return Text(words=words, font=style.font, runs=line.runs, width=line.width, height=line.height)
    is_stacked = stack and style.stacks_fractions
    if not is_stacked:
        # With a single space, 1 1/16 reads as 11/16.
        words = re.sub(r"(?<=\d) (?=\d+/)", "  ", words)
    line = _typeset_line(words, style.font, size, is_stacked)
    return Text(words=words, font=style.font, runs=line.runs, width=line.width, height=line.height)


@lru_cache(maxsize=4096)
def _typeset_line(words: str, font: str, size: float, is_stacked: bool) -> _TypesetLine:
    # The split keeps each fraction, so the parts are plain text and fractions by turns.
    parts = re.split(r" ?(\d+/\d+)", words) if is_stacked else [words]
    runs: list[TextRun] = []
    x = 0.0
    for index, part in enumerate(parts):
        if index % 2 == 1:
            x += _SPACE_BEFORE_FRACTION * size
            numerator, denominator, bar = _stacked_fraction(part, font, _FRACTION_SIZE * size, x)
            runs += [numerator, denominator, bar]
            x += bar.width + _SPACE_AFTER_FRACTION * size
        elif part:
            width = _width(part, font, size)
            runs.append(TextRun(letters=part, start=complex(x, _BASELINE * size), size=size, width=width))
            x += width
    line_height = STACKED_LINE_HEIGHT if len(parts) > 1 else _PLAIN_LINE_HEIGHT
    return _TypesetLine(runs=tuple(runs), width=x, height=size * line_height)


@lru_cache(maxsize=4096)
def _typeset_close(words: str, font: str, size: float, form: _FractionForm) -> _TypesetLine:
    """Typeset a line in which nothing parts a fraction from its whole number, even in L3-1/2X3."""
    parts = re.split(_CLOSE_FRACTION, words)
    runs: list[TextRun] = []
    x = 0.0
    for index, part in enumerate(parts):
        if index % 2 == 1:
            if form.bar is not None and parts[index - 1][-1:].isdigit():
                x -= _FRACTION_KERN * size
            runs += _close_fraction(part, font, size, form, x)
            x = max(run.start.real + run.width for run in runs)
            continue
        for letters in filter(None, re.split("(~ )", part)):
            kern = _TILDE_KERN * size if letters == "~ " else 0
            runs.append(
                TextRun(letters, complex(x - kern, _BASELINE * size), size, _width(letters, font, size))
            )
            x += runs[-1].width - 2 * kern
    line_height = form.line_height if len(parts) > 1 else _PLAIN_LINE_HEIGHT
    return _TypesetLine(runs=tuple(runs), width=x, height=size * line_height)


def _close_fraction(fraction: str, font: str, size: float, form: _FractionForm, left: float) -> list[TextRun]:
    numerator, denominator = fraction.split("/")
    digits = form.digits * size

    def run(letters: str, x: float, baseline: float) -> TextRun:
        return TextRun(letters, complex(x, baseline * size), digits, _width(letters, font, digits))

    above, below = _width(numerator, font, digits), _width(denominator, font, digits)
    if form.bar is None:
        return [run(numerator, left, form.numerator), run(f"/{denominator}", left + above, form.denominator)]
    width = max(above, below)
    return [
        run(numerator, left + (width - above) / 2, form.numerator),
        run(denominator, left + (width - below) / 2, form.denominator),
        TextRun(letters="", start=complex(left, form.bar * size), size=digits, width=width),
    ]


def _stacked_fraction(fraction: str, font: str, size: float, left: float) -> tuple[TextRun, TextRun, TextRun]:
    """Return the runs of the numerator, the denominator and the bar."""
    numerator, denominator = fraction.split("/")
    bar_width = max(_width(numerator, font, size), _width(denominator, font, size))

    def centred(digits: str, baseline: float) -> TextRun:
        width = _width(digits, font, size)
        start = complex(left + (bar_width - width) / 2, baseline * size)
        return TextRun(letters=digits, start=start, size=size, width=width)

    bar = TextRun(letters="", start=complex(left), size=size, width=bar_width)
    return centred(numerator, _NUMERATOR_BASELINE), centred(denominator, _DENOMINATOR_BASELINE), bar


def _width(letters: str, font: str, size: float) -> float:
    return float(_load_font(font).stringWidth(letters, size))


@cache
def _load_font(name: str) -> TTFont:
    with FONT_LOCK:
        font = TTFont(name, _FONTS / f"{name}.ttf")
        pdfmetrics.registerFont(font)
    return font
