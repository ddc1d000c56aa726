"""A framing plan shows the beams of a floor, and the dimensions that locate them. North is up."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from steelenv.drawings.dimensions import ChainLabel, draw_chain
from steelenv.drawings.figure import Pen
from steelenv.drawings.framing_symbols import (
    BUBBLE_HEIGHT,
    draw_column,
    draw_north_arrow,
    draw_section_bubble,
)
from steelenv.drawings.framing_views import (
    PLAN_SCALE,
    FramingView,
    GridLines,
    PaperLine,
    format_elevation,
    format_frame_length,
)
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import HORIZONTAL, VERTICAL, Box
from steelenv.drawings.styles import Style
from steelenv.drawings.work_points import BeamLine, plan_ends, section_of
from steelenv.steel.assembly import Member
from steelenv.steel.inches import sixteenths
from steelenv.steel.section import Kind

FROM_BEAM_END = "*"
"""This follows a dimension that starts at a beam's end, too near to the grid line for a plan to show it."""

_DIMENSION_SIZE = 10

# These are measured outwards from the edge of a plan.
_PLAN_GRID_START = 8
_PLAN_GRID_DIMENSIONS = 42
_PLAN_GRID_END = 62
_SECTION_BUBBLE_DISTANCE = 40

_COLUMN_STANDOFF = 5
_NOTE_PITCH = 13
_NORTH_ARROW_OFFSET = -40 - 22j
"""The north arrow stands here from the left end of the title."""

# A chain within a bay is tried at these distances from the line that it runs beside.
_BAY_CHAIN_FIRST = 26
_BAY_CHAIN_STEP = 7
_BAY_CHAIN_LAST = 8
_NORTH_CHAIN_EXTRA = 6
_HEADER_CHAIN_DISTANCES = (20, 27, 34, 41)

_CLEAR_OF_HEADER = (-30, 16)
"""No chain lies between these distances north of a header, where the header's own labels go."""
_ON_LINE = 1
"""Two positions on a plan that are fewer points apart than this lie on one line."""


class ElevationReference(NamedTuple):
    """A plan's bubble refers to the elevation of a lettered line, by its number and its sheet."""

    letter: str
    number: int
    sheet: str


class Floor(NamedTuple):
    """This is what one plan shows."""

    level: float
    beams: Sequence[BeamLine]
    columns: Sequence[Member]
    usual_setback: int
    """Most of the frame's beams are set back by so many sixteenths."""
    references: Sequence[ElevationReference] = ()


class _Label(NamedTuple):
    line: PaperLine
    mark: str
    size: str


class _FramedBay(NamedTuple):
    """This is a bay with the lines that lie within it."""

    box: Box
    beams: list[PaperLine]
    """They run north, and are in order from the west."""
    headers: list[PaperLine]
    """They run east, and are in order from the south."""


class FramingPlan(FramingView):
    """A framing plan shows the beams of one floor, or of an area of it, and the columns that reach it."""

    def __init__(self, grid: GridLines, style: Style, floor: Floor) -> None:
        super().__init__(style)
        self._xs = [PLAN_SCALE * x for x in grid.numbered]
        self._ys = [PLAN_SCALE * y for y in grid.lettered]
        self._beams = floor.beams
        self._draw_grid(grid)
        self._draw_match_lines(grid)
        self._draw_section_bubbles(grid, floor.references)
        lines = [PaperLine(PLAN_SCALE * beam.start, PLAN_SCALE * beam.end) for beam in floor.beams]
        for line in lines:
            self._draw_member(line)
        bays = self._framed_bays(lines)
        self._annotate(_beam_labels(floor, lines, style), bays)
        self._mark_columns(floor.columns)
        title = self._write_title("FRAMING PLAN")
        self._write_notes(title.box, self._notes(grid, floor, any(bay.headers for bay in bays)))
        draw_north_arrow(self, complex(title.box.left, title.box.top) + _NORTH_ARROW_OFFSET, style)

    def _draw_grid(self, grid: GridLines) -> None:
        """Draw the grid lines on the north and the west, and their dimensions."""
        west, north = self._xs[0], self._ys[-1]
        north_starts = [complex(x, north + _PLAN_GRID_START) for x in self._xs]
        west_starts = [complex(west - _PLAN_GRID_START, y) for y in self._ys]
        for name, start in zip(grid.numbers, north_starts, strict=True):
            self._draw_grid_line(name, start, complex(start.real, north + _PLAN_GRID_END))
        for name, start in zip(grid.letters, west_starts, strict=True):
            self._draw_grid_line(name, start, complex(west - _PLAN_GRID_END, start.imag))
        self._add_chain(north_starts, HORIZONTAL, [north + _PLAN_GRID_DIMENSIONS])
        if len(west_starts) > 1:
            self._add_chain(west_starts, VERTICAL, [_PLAN_GRID_DIMENSIONS - west])

    def _draw_match_lines(self, grid: GridLines) -> None:
        """Draw a dashed line on each edge whose beams are on another area's plan."""
        south_west = complex(self._xs[0], self._ys[0])
        if grid.lines_to_west:
            self.line(south_west, complex(self._xs[0], self._ys[-1]), pen=Pen.HIDDEN)
        if grid.lines_to_south:
            self.line(south_west, complex(self._xs[-1], self._ys[0]), pen=Pen.HIDDEN)

    def _draw_section_bubbles(self, grid: GridLines, references: Sequence[ElevationReference]) -> None:
        """Refer to each lettered line's elevations, at its east end."""
        x = self._xs[-1] + _SECTION_BUBBLE_DISTANCE
        for letter, y in zip(grid.letters, self._ys, strict=True):
            on_line = [reference for reference in references if reference.letter == letter]
            for row, (_, number, sheet) in enumerate(on_line):
                draw_section_bubble(self, complex(x, y - row * BUBBLE_HEIGHT), number, sheet, self.style)

    def _mark_columns(self, columns: Sequence[Member]) -> None:
        area = Box(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1]).grown(_ON_LINE)
        for column in columns:
            centre = PLAN_SCALE * complex(*column.pose.origin[:2])
            if area.left < centre.real < area.right and area.bottom < centre.imag < area.top:
                section = section_of(column)
                draw_column(self, centre, complex(*column.pose.z[:2]), is_tube=section.kind is Kind.TUBE)
                self._point_at(centre, [column.mark, section.name], _COLUMN_STANDOFF)

    def _notes(self, grid: GridLines, floor: Floor, has_headers: bool) -> list[str]:
        """Return the plan's defaults, and where an area lies, so that its sheet can be read alone."""
        style = self.style
        notes = [
            f"TOP OF STEEL {format_elevation(floor.level, style)}",
            f"BEAMS SET BACK {style.format_length(floor.usual_setback)} AT MARKED END, UNLESS NOTED (-)",
        ]
        if has_headers:
            notes.append(f"{FROM_BEAM_END} FROM END OF BEAM AT WEST OF OPENING")
        if grid.lines_to_west:
            east = format_frame_length(grid.numbered[0], style)
            notes.append(f"LINE {grid.numbers[0]} IS {east} EAST OF LINE 1")
        if grid.lines_to_south:
            north = format_frame_length(grid.lettered[0], style)
            notes.append(f"LINE {grid.letters[0]} IS {north} NORTH OF LINE A")
        return notes

    def _write_notes(self, title: Box, notes: Sequence[str]) -> None:
        for row, note in enumerate(notes, start=1):
            text = typeset(note, self.style, _DIMENSION_SIZE)
            centre = complex(title.left + text.width / 2, title.bottom - row * _NOTE_PITCH)
            self.index.notes.append(self.write(text, centre))

    def _annotate(self, labels: Sequence[_Label], bays: Sequence[_FramedBay]) -> None:
        """Give first choice of room to what has least choice.

        Among a thousand beams, the other order would always leave some dimension on top of another label.
        """
        for bay in bays:
            self._locate_headers(bay.box, bay.headers)
            self._locate_beams(bay)
        for label in labels:
            self._label_member(*label)

    def _framed_bays(self, lines: Sequence[PaperLine]) -> list[_FramedBay]:
        """Return each bay that has any beam within it."""
        bays = [
            _framed_bay(Box(left=west, bottom=south, right=east, top=north), lines)
            for (west, east), (south, north) in product(pairwise(self._xs), pairwise(self._ys))
        ]
        return [bay for bay in bays if bay.beams]

    def _south_chain_levels(self, bay: _FramedBay) -> list[float]:
        """Keep the chain off the headers, with which its line and its labels would be confused."""
        lowest, highest = _CLEAR_OF_HEADER
        distances = range(_BAY_CHAIN_FIRST, round(bay.box.height) - _BAY_CHAIN_LAST, _BAY_CHAIN_STEP)
        levels = [bay.box.bottom + distance for distance in distances]
        return [
            level
            for level in levels
            if not any(lowest < level - header.start.imag < highest for header in bay.headers)
        ]

    def _locate_beams(self, framed: _FramedBay) -> None:
        """Locate each beam's south end from the bay's west line, and a skewed one's north end too."""
        bay, beams = framed.box, framed.beams
        south_west, south_east = complex(bay.left, bay.bottom), complex(bay.right, bay.bottom)
        south_ends = [south_west, *(beam.start for beam in beams), south_east]
        self._add_chain(south_ends, HORIZONTAL, self._south_chain_levels(framed))
        for beam in beams:
            if abs(beam.end.real - beam.start.real) > _ON_LINE:
                levels = [bay.top - _NORTH_CHAIN_EXTRA - distance for distance in _chain_distances(bay)]
                self._add_chain([complex(bay.left, bay.top), beam.end], HORIZONTAL, levels)

    def _locate_headers(self, bay: Box, headers: list[PaperLine]) -> None:
        """Locate each header from the south end of the beam on its west, as that beam's holes are."""
        if not headers:
            return
        west = headers[0].start.real
        anchors = [complex(west, bay.bottom), *(header.start for header in headers)]
        ends = [PLAN_SCALE * min(plan_ends(line.beam), key=lambda end: end.imag) for line in self._beams]
        beam_end = min(ends, key=lambda end: abs(end - anchors[0]))
        levels = [distance - west for distance in _HEADER_CHAIN_DISTANCES]
        self._add_chain(anchors, VERTICAL, levels, beam_end)

    def _add_chain(
        self,
        anchors: Sequence[complex],
        along: complex,
        levels: Sequence[float],
        beam_end: complex | None = None,
    ) -> None:
        """Add a chain at the clearest level. It is rounded from its start, so errors do not add up.

        It starts at its first anchor, or at a beam's end beside that. The level of a vertical chain is minus
        its x, as `dimensions` explains.
        """
        origin = anchors[0] if beam_end is None else beam_end
        offsets = [0, *(sixteenths(((anchor - origin) / along).real / PLAN_SCALE) for anchor in anchors[1:])]
        steps = [self.style.format_length(end - start) for start, end in pairwise(offsets)]
        if beam_end is not None:
            steps[0] += FROM_BEAM_END
        labels = [
            ChainLabel(start=n, end=n + 1, text=typeset(words, self.style, _DIMENSION_SIZE, stack=True))
            for n, words in enumerate(steps)
        ]
        chosen = self.add_clearest(draw_chain(anchors, labels, along, level, self.style) for level in levels)
        for (a, b), text in zip(pairwise(anchors), chosen.texts, strict=True):
            self.index.spans.append((a, b, text))


def _chain_distances(bay: Box) -> range:
    return range(_BAY_CHAIN_FIRST, round(bay.height) // 2, _BAY_CHAIN_STEP)


def _beam_labels(floor: Floor, lines: Sequence[PaperLine], style: Style) -> list[_Label]:
    """Return each beam's mark and size. The shortest have least room for a label, so they come first."""
    labels = []
    for beam, line in zip(floor.beams, lines, strict=True):
        words = beam.beam.mark
        setback = format_frame_length(beam.setback, style)
        if not beam.is_carried:
            words += f" (-{setback} FROM GRID)"
        elif sixteenths(beam.setback) != floor.usual_setback:
            words += f" (-{setback})"
        labels.append(_Label(line=line, mark=words, size=section_of(beam.beam).name))
    return sorted(labels, key=lambda label: abs(label.line.end - label.line.start))


def _framed_bay(bay: Box, lines: Sequence[PaperLine]) -> _FramedBay:
    inside = bay.grown(-_ON_LINE)
    beams, headers = [], []
    for line in lines:
        middle = (line.start + line.end) / 2
        if not (inside.left < middle.real < inside.right and inside.bottom < middle.imag < inside.top):
            continue
        # Each line is made to start at its south end, or a header at its west end.
        start, end = sorted(line, key=lambda point: (round(point.imag), point.real))
        if end.imag - start.imag > _ON_LINE:
            beams.append(PaperLine(start, end))
        else:
            headers.append(PaperLine(start, end))
    return _FramedBay(
        box=bay,
        beams=sorted(beams, key=lambda beam: beam.start.real),
        headers=sorted(headers, key=lambda header: header.start.imag),
    )
