"""Framing views show a building's members as single lines, each with its mark.

A view's paper starts at the building's origin, even if the view shows only an area far from there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

from steelenv.drawings.collisions import AnnotatedFigure
from steelenv.drawings.figure import Figure, PaperPlacement, Pen
from steelenv.drawings.leaders import note_options
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import HORIZONTAL, VERTICAL
from steelenv.drawings.styles import Style
from steelenv.drawings.symbols import write_title
from steelenv.steel.assembly import Member
from steelenv.steel.inches import INCH, sixteenths

PLAN_SCALE = 1.125 / INCH
"""This is in points to a millimetre: 3/16 of an inch to the foot."""
MEMBER_LINE_GAP = 9.0
"""A member's line stops this far short of each work point."""
DOT_RADIUS = 2.4
"""A dot of this radius shows a member's marked end."""
LABEL_SIZE = 9.5

DATUM = 100 * 12 * INCH
"""The bottom of the columns is called elevation 100 feet, as is the custom, so that none is negative."""
_TITLE_SIZE = 15
_GRID_NAME_SIZE = 13
_LEADER_TEXT_SIZE = 8.5
_BUBBLE_RADIUS = 11
_LABEL_GAP = 2
_LABEL_SHARES = (0.5, 0.38, 0.62, 0.26, 0.74, 0.16, 0.84, *(share / 100 for share in range(20, 81, 3)))
"""A member's label is tried at these shares of the way along its line, from the middle outwards at first."""


class GridLines(NamedTuple):
    """These are the positions of a building's grid, or of an area of it, in millimetres."""

    numbered: tuple[float, ...]
    """The x of each line that runs north."""
    lettered: tuple[float, ...]
    """The y of each line that runs east."""
    floors: tuple[float, ...]
    """The z of each floor's top of steel."""
    lines_to_west: int = 0
    lines_to_south: int = 0
    """The building has so many more lines on these two sides of an area."""

    @property
    def numbers(self) -> list[str]:
        """The names of the numbered lines."""
        return [str(self.lines_to_west + line + 1) for line in range(len(self.numbered))]

    @property
    def letters(self) -> str:
        """The names of the lettered lines."""
        return ascii_uppercase[self.lines_to_south :][: len(self.lettered)]

    def lettered_line_of(self, member: Member) -> int:
        """Return the index of the lettered line that is nearest to the member's marked end."""
        _, y, _ = member.pose.origin
        return min(range(len(self.lettered)), key=lambda line: abs(self.lettered[line] - y))


class MemberLabels(NamedTuple):
    """These are a member's two work points, in an order that does not say which is marked, and its labels."""

    one_end: complex
    other_end: complex
    mark: Text
    """It stands on one side of the line, and starts with the member's mark."""
    remark: Text
    """It stands on the other side: a beam's size, or the way that a column faces."""


class BraceLabels(NamedTuple):
    """These are the ends of a brace's line, in no telling order, and the note that points at its dot."""

    one_end: complex
    other_end: complex
    lines: list[Text]


@dataclass
class FramingIndex:
    """This records which label of a view says what. It is never printed, and the fairness check uses it."""

    placement: PaperPlacement
    """Where the view has been moved to. The points below are on the view's own paper, before that."""
    page: int = 0
    """The page that the view is on, counted from 0."""
    title: Text | None = None
    grid_names: list[tuple[complex, Text]] = field(default_factory=list)
    """A point on each grid line, and the label in its bubble."""
    notes: list[Text] = field(default_factory=list)
    """The lines under a plan's title: its defaults, and how far an area is from the building's corner."""
    spans: list[tuple[complex, complex, Text]] = field(default_factory=list)
    """Each dimension's two anchors, and its label."""
    levels: list[tuple[complex, Text]] = field(default_factory=list)
    """The end of each level's line, and its label."""
    members: list[MemberLabels] = field(default_factory=list)
    braces: list[BraceLabels] = field(default_factory=list)


class PaperLine(NamedTuple):
    start: complex
    end: complex

    def shortened(self, gap: float) -> "PaperLine":
        """Return the line with so much taken off each end."""
        step = (self.end - self.start) / abs(self.end - self.start) * gap
        return PaperLine(self.start + step, self.end - step)

    @property
    def dot(self) -> complex:
        """Return the centre of the dot on a member that is marked at this line's start."""
        return self.shortened(MEMBER_LINE_GAP).start

    @property
    def unordered(self) -> tuple[complex, complex]:
        """Return the ends from the west, and then from below, so that they do not say which is the start."""
        first, second = sorted(self, key=lambda point: (round(point.real, 2), point.imag))
        return first, second


def format_frame_length(millimetres: float, style: Style) -> str:
    return style.format_length(sixteenths(millimetres))


def format_elevation(level: float, style: Style) -> str:
    return f"EL. {format_frame_length(DATUM + level, style)}"


class FramingView(AnnotatedFigure):
    """This draws what plans and elevations both have: grid lines, members and a title."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self.style = style
        self.index = FramingIndex(placement=PaperPlacement())
        self.placements.append(self.index.placement)

    def _draw_grid_line(self, name: str, start: complex, end: complex) -> None:
        """Draw a grid line, with its name in a bubble past its end."""
        self.line(start, end, pen=Pen.CENTRE)
        centre = end + _BUBBLE_RADIUS * (end - start) / abs(end - start)
        self.circle(centre, _BUBBLE_RADIUS)
        self.index.grid_names.append((start, self.write(typeset(name, self.style, _GRID_NAME_SIZE), centre)))

    def _draw_member(self, line: PaperLine) -> None:
        """Draw a member between its work points, with a dot at its start."""
        self.line(*line.shortened(MEMBER_LINE_GAP), pen=Pen.BORDER)
        self.circle(line.dot, DOT_RADIUS, is_filled=True)

    def _label_member(self, line: PaperLine, mark: str, remark: str) -> None:
        """Write the mark beside the line, and the remark on its other side if there is room."""
        placed = []
        for words, sides in ((mark, (1, -1)), (remark, (-1, 1))):
            text = typeset(words, self.style, LABEL_SIZE)
            placed += self.add_clearest(_label_options(line, text, sides)).texts
        self.index.members.append(MemberLabels(*line.unordered, *placed))

    def _point_at(self, target: complex, lines: Sequence[str], standoff: float = DOT_RADIUS) -> list[Text]:
        """Add a note whose leader stops so far short of the target, and return its lines."""
        texts = [typeset(line, self.style, _LEADER_TEXT_SIZE) for line in lines]
        return self.add_clearest(note_options(texts, [target], HORIZONTAL, "none", standoff, Pen.THIN)).texts

    def _write_title(self, words: str) -> Text:
        self.index.title = write_title(self, words, self.style, _TITLE_SIZE)
        return self.index.title


def _label_options(line: PaperLine, text: Text, sides: Sequence[int]) -> Iterator[Figure]:
    """Yield ways to write the text beside the line, as near to it as the line's slope allows."""
    run = line.end - line.start
    direction = HORIZONTAL if abs(run.real) > abs(run.imag) else VERTICAL
    slope = abs((run / direction).imag / (run / direction).real)
    distance = text.height / 2 + _LABEL_GAP + slope * text.width / 2
    for share, side in product(_LABEL_SHARES, sides):
        figure = Figure()
        figure.write(text, line.start + share * run + side * 1j * direction * distance, direction)
        yield figure
