"""Reads the views of an erection set: their labels, their dots, and where their dimensions put each point."""

import re
from typing import NamedTuple

from steelenv.drawings.framing_plans import FROM_BEAM_END
from steelenv.drawings.framing_views import DATUM, DOT_RADIUS, BraceLabels, FramingIndex, PaperLine
from steelenv.drawings.lettering import Text
from steelenv.drawings.paper import Box
from steelenv.families.modelling.fairness.paper import INCH, Paper, UnfairError, millimetres

AGREEMENT = INCH / 16
"""Two rounded dimensions of one thing may differ by this much."""
_ROUNDING_OFFSET = 0.00137
"""This arbitrary share of a point keeps fractions of an inch off the boundary between two stations."""
_ARROW_SLACK = 0.1
_SHOULDER_GAP = 3
"""A leader ends within this many points of its note."""

_Station = tuple[complex, float]
"""A station is a direction on a view's paper, and a distance along it."""


class _Link(NamedTuple):
    """A dimension says that one station is so many millimetres past another."""

    start: _Station
    end: _Station
    step: float


class HeaderDimension(NamedTuple):
    """It runs north to a header from the end of a beam, which stops short of the work point `corner`."""

    corner: complex
    """This is `x + yj` in the building."""
    header: _Station
    step: float


def station(coordinate: float) -> float:
    return round(coordinate + _ROUNDING_OFFSET, 2)


def match(pattern: str, words: str) -> re.Match[str]:
    if not (found := re.fullmatch(pattern, words)):
        raise UnfairError(f"{words!r} is not what the notes describe")
    return found


def elevation_in(words: str) -> float:
    """Return the z of the elevation with which a label ends."""
    return millimetres(words.rpartition("EL. ")[2]) - DATUM


class View:
    def __init__(self, paper: Paper, key: FramingIndex) -> None:
        self.paper, self.key = paper, key

    def read(self, text: Text | None) -> str:
        if text is None:
            raise UnfairError("a view has no title")
        return self.paper.words(text.box, text.direction)

    def dot_first(self, a: complex, b: complex) -> PaperLine:
        """Return a member's line from the end that has a dot."""
        for line in (PaperLine(a, b), PaperLine(b, a)):
            if self._has_dot(line):
                return line
        raise UnfairError(f"the member at {a:.0f} has no dot")

    def noted_dot_first(self, brace: BraceLabels) -> PaperLine:
        """Return a brace's line from the dot that its note points at. A pair of braces share one line."""
        note = Box.around(*(corner for text in brace.lines for corner in text.corners)).grown(_SHOULDER_GAP)
        # A leader is two thin lines: from its tip to its knee, and on to the note.
        thin = set(self.paper.thin_lines)
        tips = [
            self.paper.ink[last - 2]
            for last in thin
            if last - 1 in thin and _is_within(note, self.paper.ink[last])
        ]
        for line in (PaperLine(brace.one_end, brace.other_end), PaperLine(brace.other_end, brace.one_end)):
            dot = line.dot + self.key.placement.shift
            if self._has_dot(line) and any(abs(abs(tip - dot) - DOT_RADIUS) < _ARROW_SLACK for tip in tips):
                return line
        raise UnfairError(f"the note of the brace at {brace.one_end:.0f} points at no dot")

    def _has_dot(self, line: PaperLine) -> bool:
        centre = line.dot + self.key.placement.shift
        return all(self.paper.has_ink(centre + DOT_RADIUS * way) for way in (1, 1j, -1, -1j))


class Plan(View):
    """A plan's dimensions are added up from lines 1 and A, or from the lines that its notes locate."""

    def __init__(self, paper: Paper, key: FramingIndex) -> None:
        super().__init__(paper, key)
        self._lines: dict[str, _Station] = {}
        for point, text in key.grid_names:
            name = self.read(text)
            self._lines[name] = (1, station(point.real)) if name.isdigit() else (1j, station(point.imag))
        level, setback, *notes = map(self.read, key.notes)
        self.level = elevation_in(level)
        self.usual_setback = millimetres(match(r"BEAMS SET BACK (.*) AT MARKED END.*", setback)[1])
        starts = {"1": 0.0, "A": 0.0}
        for note in notes:
            if not note.startswith(FROM_BEAM_END):
                found = match(r"LINE (\w+) IS (.*) (?:EAST OF LINE 1|NORTH OF LINE A)", note)
                starts[found[1]] = millimetres(found[2])
        self._known = {self._lines[name]: place for name, place in starts.items() if name in self._lines}

        self._links: list[_Link] = []
        self._from_beam_ends: list[tuple[complex, _Link]] = []
        for a, b, text in key.spans:
            words = self.read(text)
            link = _link(a, b, millimetres(words.removesuffix(FROM_BEAM_END).strip()))
            if words.endswith(FROM_BEAM_END):
                self._from_beam_ends.append((a, link))
            else:
                self._links.append(link)
        self._add_up()

    def grid(self) -> dict[str, float]:
        """Return where each grid line is that a dimension reaches, by its name."""
        return {name: self._known[place] for name, place in self._lines.items() if place in self._known}

    def reaches(self, point: complex) -> bool:
        return all(each in self._known for each in _stations_of(point))

    def place(self, point: complex) -> complex:
        """Return where a point of the paper is in the building, as `x + yj`."""
        if not self.reaches(point):
            raise UnfairError(f"no dimension reaches {point:.0f}")
        x, y = (self._known[each] for each in _stations_of(point))
        return complex(x, y)

    def header_dimensions(self) -> list[HeaderDimension]:
        return [HeaderDimension(self.place(a), link.end, link.step) for a, link in self._from_beam_ends]

    def locate_header(self, dimension: HeaderDimension, beam_end: float) -> None:
        """Locate a header, and those that are chained to it, given the y of the beam's end."""
        self._set(dimension.header, beam_end + dimension.step)
        self._add_up()

    def _add_up(self) -> None:
        while link := next((link for link in self._links if link.start in self._known), None):
            self._links.remove(link)
            self._set(link.end, self._known[link.start] + link.step)

    def _set(self, where: _Station, position: float) -> None:
        if abs(self._known.setdefault(where, position) - position) > AGREEMENT:
            raise UnfairError(f"two dimensions of {where} disagree")


def _is_within(box: Box, point: complex) -> bool:
    return box.left < point.real < box.right and box.bottom < point.imag < box.top


def _stations_of(point: complex) -> tuple[_Station, _Station]:
    return (1, station(point.real)), (1j, station(point.imag))


def _link(a: complex, b: complex, step: float) -> _Link:
    along = 1 if abs((b - a).real) > abs((b - a).imag) else 1j
    start, end = ((along, station((point / along).real)) for point in (a, b))
    return _Link(start=start, end=end, step=step)
