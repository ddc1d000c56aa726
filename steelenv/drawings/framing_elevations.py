"""A framing elevation shows the columns and braces on a lettered line or part of it, looking north."""

from collections.abc import Sequence

from steelenv.drawings.figure import Pen
from steelenv.drawings.framing_symbols import BUBBLE_RADIUS, draw_work_point
from steelenv.drawings.framing_views import (
    LABEL_SIZE,
    PLAN_SCALE,
    BraceLabels,
    FramingView,
    GridLines,
    PaperLine,
    format_elevation,
    format_frame_length,
)
from steelenv.drawings.lettering import typeset
from steelenv.drawings.styles import Style
from steelenv.drawings.work_points import BraceLine, section_of
from steelenv.steel.assembly import Member
from steelenv.steel.inches import INCH

_PLAIN_SCALE = 0.75 / INCH
"""This is in points to a millimetre: 1/8 of an inch to the foot."""
_COMPASS = {(1, 0): "EAST", (-1, 0): "WEST", (0, 1): "NORTH", (0, -1): "SOUTH"}

# These are measured outwards from the edges of an elevation.
_GRID_START = 4
_GRID_END = 26
_LEVEL_LINE_LEFT = 12
_LEVEL_LINE_RIGHT = 26
_LEVEL_TEXT_GAP = 4

_NUMBER_SIZE = 13
_NUMBER_GAP = 5
_WORK_POINT_STANDOFF = 3
_BRACE_SETBACK = 20
"""A brace is drawn so much shorter than its work line at each end, to keep its dot apart from others."""


def elevation_scale(is_braced: bool) -> float:
    """Return the scale of a line's elevations. A braced line is drawn larger, since it has more to say."""
    return PLAN_SCALE if is_braced else _PLAIN_SCALE


class FramingElevation(FramingView):
    def __init__(
        self,
        grid: GridLines,
        style: Style,
        columns: Sequence[Member],
        braces: Sequence[BraceLine],
        letter: str,
        number: int,
    ) -> None:
        """Draw the stretch `grid` of the line with that letter. The plans refer to the view by its number."""
        super().__init__(style)
        self.grid, self.letter, self.number = grid, letter, number
        self._scale = elevation_scale(is_braced=bool(braces))
        top = self._scale * grid.floors[-1]
        for name, grid_x in zip(grid.numbers, grid.numbered, strict=True):
            x = self._scale * grid_x
            self._draw_grid_line(name, complex(x, top + _GRID_START), complex(x, top + _GRID_END))
        self._draw_levels(columns)
        self._draw_members(columns, braces)
        self._write_numbered_title()

    def _draw_levels(self, columns: Sequence[Member]) -> None:
        """Draw a line with its elevation at each floor, and at each column's foot."""
        names = dict.fromkeys(self.grid.floors, "T.O.S.")
        for foot in sorted({0, *(round(column.pose.origin[2], 3) for column in columns)}):
            names[foot] = "SPLICE" if foot else "B.O.C."
        left = self._scale * self.grid.numbered[0] - _LEVEL_LINE_LEFT
        right = self._scale * self.grid.numbered[-1] + _LEVEL_LINE_RIGHT
        for level, name in names.items():
            end = complex(right, self._scale * level)
            pen = Pen.THIN if name == "T.O.S." else Pen.CENTRE
            self.line(complex(left, end.imag), end, pen=pen)
            text = typeset(f"{name} {format_elevation(level, self.style)}", self.style, LABEL_SIZE)
            self.index.levels.append((end, self.write(text, end + _LEVEL_TEXT_GAP + text.width / 2)))

    def _draw_members(self, columns: Sequence[Member], braces: Sequence[BraceLine]) -> None:
        column_lines = [
            PaperLine(*(self._scale * complex(x, z) for x, _, z in column.ends)) for column in columns
        ]
        work_lines = [PaperLine(self._scale * brace.start, self._scale * brace.end) for brace in braces]
        brace_lines = [line.shortened(_BRACE_SETBACK) for line in work_lines]
        for line in work_lines:
            self.line(*line)
        for line in (*column_lines, *brace_lines):
            self._draw_member(line)
        work_points = list(dict.fromkeys(point for line in work_lines for point in line))
        for point in work_points:
            draw_work_point(self, point)

        for column, line in zip(columns, column_lines, strict=True):
            self._label_member(line, f"{column.mark} {section_of(column).name}", _facing(column))
        for brace, line in zip(braces, brace_lines, strict=True):
            texts = self._point_at(line.dot, self._brace_words(brace))
            self.index.braces.append(BraceLabels(*line.unordered, lines=texts))
        if work_lines:
            self._point_at(work_lines[0].end, ["W.P. (TYP.)"], _WORK_POINT_STANDOFF)

    def _brace_words(self, line: BraceLine) -> list[str]:
        brace = line.brace
        lines = [
            f"{brace.mark} {section_of(brace).name}",
            _facing(brace),
            f"W.P. TO 1ST HOLE {format_frame_length(line.to_first_hole, self.style)}",
        ]
        if line.off_grid:
            side = "FS" if line.off_grid > 0 else "NS"
            lines.append(f"{side} OF {format_frame_length(2 * abs(line.off_grid), self.style)} GUSSET")
        return lines

    def _write_numbered_title(self) -> None:
        title = self._write_title(f"ELEVATION ON LINE {self.letter}, LOOKING NORTH")
        centre = complex(title.box.left - _NUMBER_GAP - BUBBLE_RADIUS, title.centre.imag - _NUMBER_GAP)
        self.circle(centre, BUBBLE_RADIUS)
        self.write(typeset(str(self.number), self.style, _NUMBER_SIZE), centre)


def _facing(member: Member) -> str:
    """Return the words that say where the top of a column or a brace faces."""
    east, north, _ = member.pose.z
    return f"FACE A {_COMPASS[round(east), round(north)]}"
