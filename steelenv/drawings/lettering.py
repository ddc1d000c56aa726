"""A line of text on the paper, with its fractions stacked if the shop stacks them."""

import re
import threading
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from steelenv.drawings.styles import Style

Box = tuple[float, float, float, float]

_FONTS = Path(__file__).parents[1] / "data" / "fonts"
_SMALL = 0.7
FONT_LOCK = threading.RLock()
"""ReportLab keeps each document's subsets on the shared font."""


@dataclass(frozen=True)
class Run:
    """Some letters, placed from the middle of their line's left end. With no letters, a fraction's bar."""

    letters: str
    start: complex
    size: float
    width: float


@dataclass(eq=False)
class Text:
    words: str
    font: str
    runs: tuple[Run, ...] = field(repr=False)
    width: float
    height: float
    centre: complex = 0j
    way: complex = 1
    """The direction of its line, along one of the paper's axes."""

    @property
    def half(self) -> complex:
        sides = complex(self.width, self.height) if self.way.real else complex(self.height, self.width)
        return sides / 2

    @property
    def box(self) -> Box:
        low, high = self.centre - self.half, self.centre + self.half
        return low.real, low.imag, high.real, high.imag

    def at(self, centre: complex, way: complex = 1) -> "Text":
        return Text(self.words, self.font, self.runs, self.width, self.height, centre, way)


def letter(words: str, style: Style, size: float | None = None, stack: bool = False) -> Text:
    size = size or style.size
    if not (stack and style.stacks_fractions):
        words = re.sub(r"(?<=\d) (?=\d+/)", "  ", words)  # or 1 1/16 reads as 11/16
    return Text(words, style.font, *_set(words, style.font, size, stack and style.stacks_fractions))


@lru_cache(maxsize=4096)
def _set(words: str, font: str, size: float, stack: bool) -> tuple[tuple[Run, ...], float, float]:
    runs, x = [], 0.0
    parts = re.split(r" ?(\d+/\d+)", words) if stack else [words]
    for index, part in enumerate(parts):
        if index % 2 == 0:
            runs += [Run(part, complex(x, -0.35 * size), size, width := _width(part, font, size))] * bool(
                part
            )
        else:
            small = _SMALL * size
            x += 0.12 * size
            width = max(_width(digits, font, small) for digits in part.split("/"))
            for digits, rise in zip(part.split("/"), (0.16 * small, -0.87 * small), strict=True):
                own = _width(digits, font, small)
                runs.append(Run(digits, complex(x + (width - own) / 2, rise), small, own))
            runs.append(Run("", complex(x), small, width))
            width += 0.08 * size
        x += width
    return tuple(runs), x, size * (1.36 if len(parts) > 1 else 1.05)


def _width(letters: str, font: str, size: float) -> float:
    return float(_font(font).stringWidth(letters, size))


@cache
def _font(name: str) -> TTFont:
    with FONT_LOCK:
        pdfmetrics.registerFont(font := TTFont(name, _FONTS / f"{name}.ttf"))
    return font
