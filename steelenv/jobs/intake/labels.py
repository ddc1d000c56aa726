"""Joins a page's runs of letters into labels, each of which is what a person reads as one line.

A PDF does not say that two small numbers are a fraction, or that a raised 3 is no part of the 1 that it
touches. Only their sizes and places do. A label spells both out, as in `9'-1 3/16`.
"""

import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from steelenv.jobs.intake.letters import OVERLAP, SPACE, Bounds, Run, direction_of

_DENOMINATORS = {"2", "4", "8", "16", "32", "64"}
_NUMERATORS = {str(number) for number in range(1, 64, 2)}

# These are in multiples of a run's size.
_MIDDLE = 0.35
"""The middle of a figure is this far above its baseline."""
_LEAST_RISE = 0.7
_TIGHT_RISE = 1.12
"""Two numbers that stand closer than this are a fraction, since no table has such tight rows."""
_LOOSE_RISE = 1.7
"""Up to this they are a fraction if their letters are small."""
_SMALL = 0.85
"""Letters are small if they are below this share of the page's commonest size."""
_OFF_CENTRE = 0.35
_SAME_LINE = 0.45
_WIDEST_GAP = 0.5
"""Neighbouring dimensions stand further apart than this, and the parts of one label closer."""

_OPEN_LINES = 4
"""A run is tried against only so many lines at its level, so that a crowded page costs linear time."""

_FRACTION_GLYPH = re.compile("([\u00bc-\u00be\u215b-\u215e]|[\u00b9\u00b2\u00b3\u2070-\u2079]+(?=[/\u2044]))")
_PLAIN_SIGNS = str.maketrans("ø⌀∅Φφϕ\u2044\u2019\u2032\u201d\u2033\u2013\u2212\u00d7", "ØØØØØØ/''\"\"--x")


class Label(NamedTuple):
    """A label is one line of text, with plain signs, plain fractions and single spaces."""

    text: str
    degrees: int = 0
    start: complex = 0j
    """This is the middle of its left end, on the page."""
    width: float = 0.0
    size: float = 0.0

    @property
    def centre(self) -> complex:
        return self.start + self.width / 2 * direction_of(self.degrees)

    def bounds(self, along: float = 0.0, across: float = 0.0) -> Bounds:
        """Return its box on the page, with margins that are given in multiples of its size."""
        half_width, half_height = self.width / 2 + along * self.size, (0.5 + across) * self.size
        direction, centre = direction_of(self.degrees), self.centre
        x = abs(half_width * direction.real) + abs(half_height * direction.imag)
        y = abs(half_width * direction.imag) + abs(half_height * direction.real)
        return centre.real - x, centre.imag - y, centre.real + x, centre.imag + y


@dataclass
class _Line:
    run: Run
    """It holds all of the line so far, on the baseline of its largest letters."""
    order: int

    def takes(self, run: Run) -> bool:
        size = max(run.size, self.run.size)
        gap = (run.left - self.run.right) / size
        return -OVERLAP < gap < _WIDEST_GAP and abs(_middle(run) - _middle(self.run)) < _SAME_LINE * size

    def add(self, run: Run) -> None:
        line = self.run
        size = max(run.size, line.size)
        # Figures of one number share a size and a baseline. Any others that touch are two numbers.
        is_in_step = abs(run.size - line.size) + abs(run.baseline - line.baseline) < SPACE * size / 2
        are_two_numbers = (
            line.text[-1].isdigit() and run.text[0].isdigit() and (not is_in_step or "/" in run.text)
        )
        is_within_fraction = line.text.endswith("/") or run.text.startswith("/")
        is_apart = run.left - line.right > SPACE * size and not is_within_fraction
        line.text += f" {run.text}" if is_apart or are_two_numbers else run.text
        line.right = run.right
        if run.size > line.size:
            line.size, line.baseline = run.size, run.baseline


def labels_of(runs: Sequence[Run]) -> tuple[Label, ...]:
    """Return the labels that a page's runs make, in the order in which each begins."""
    if not runs:
        return ()
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    usual_size = sizes.most_common(1)[0][0]

    lines: list[_Line] = []
    open_lines: dict[tuple[int, int], deque[_Line]] = defaultdict(lambda: deque(maxlen=_OPEN_LINES))
    for order, run in sorted(enumerate(_with_fractions(runs, usual_size)), key=lambda pair: pair[1].left):
        level = int(_middle(run) // usual_size)
        near = (line for step in (0, -1, 1) for line in open_lines[run.degrees, level + step])
        if line := next((line for line in near if line.takes(run)), None):
            line.add(run)
        else:
            lines.append(_Line(replace(run), order))
            open_lines[run.degrees, level].append(lines[-1])
    return tuple(_label(line.run) for line in sorted(lines, key=lambda line: line.order))


def plain(text: str) -> str:
    """Return a line with plain signs and fractions, and with single spaces."""
    if not text.isascii():
        # Without a space before it, a fraction's glyph would run into its whole inches once it is spelt out.
        spaced = _FRACTION_GLYPH.sub(r" \1", text.translate(_PLAIN_SIGNS))
        text = unicodedata.normalize("NFKC", spaced).translate(_PLAIN_SIGNS)
    return " ".join(text.replace("''", '"').split())


def _label(run: Run) -> Label:
    start = complex(run.left, _middle(run)) * direction_of(run.degrees)
    return Label(plain(run.text), run.degrees, start, run.right - run.left, run.size)


def _middle(run: Run) -> float:
    return run.baseline + _MIDDLE * run.size


def _with_fractions(runs: Sequence[Run], usual_size: float) -> Iterator[Run]:
    """Yield the runs, with one in place of the two that make each stacked fraction."""
    cell = _LOOSE_RISE * usual_size
    numerators: dict[tuple[int, int, int], deque[int]] = defaultdict(lambda: deque(maxlen=_OPEN_LINES))
    for index, run in enumerate(runs):
        if run.text in _NUMERATORS:
            numerators[run.degrees, int(run.left // cell), int(run.baseline // cell)].append(index)

    fractions: dict[int, Run] = {}
    taken: set[int] = set()
    for index, below in enumerate(runs):
        if below.text not in _DENOMINATORS:
            continue
        column, row = int(below.left // cell), int(below.baseline // cell)
        cells = [(below.degrees, column + across, row + up) for across in (0, 1, -1) for up in (0, 1, 2)]
        for other in (other for key in cells for other in numerators.get(key, ())):
            above = runs[other]
            if other not in taken and _are_stacked(above, below, usual_size):
                taken.add(other)
                fractions[index] = replace(
                    below,
                    text=f"{above.text}/{below.text}",
                    left=min(above.left, below.left),
                    right=max(above.right, below.right),
                    baseline=(above.baseline + below.baseline) / 2,
                )
                break
    return (fractions.get(index, run) for index, run in enumerate(runs) if index not in taken)


def _are_stacked(above: Run, below: Run, usual_size: float) -> bool:
    size = below.size
    greatest_rise = _LOOSE_RISE if size < _SMALL * usual_size else _TIGHT_RISE
    return (
        int(above.text) < int(below.text)
        and _SMALL < above.size / size < 1 / _SMALL
        and abs(above.left + above.right - below.left - below.right) / 2 < _OFF_CENTRE * size
        and _LEAST_RISE < (above.baseline - below.baseline) / size < greatest_rise
    )
