"""Erection drawings: a plan of each floor, an elevation on each lettered line, and a schedule of braces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from string import ascii_uppercase

import numpy as np

from steelenv.drawings import blocks, dimensions
from steelenv.drawings.blocks import Order
from steelenv.drawings.details import underline
from steelenv.drawings.figure import Crowd, Figure, Pen, Placement
from steelenv.drawings.lettering import Text, letter
from steelenv.drawings.sheets import Sheet, set_out
from steelenv.drawings.styles import Style
from steelenv.steel.assembly import Floats, Member
from steelenv.steel.inches import INCH, sixty_fourths

PLAN_SCALE, ELEVATION_SCALE = 1.125 / INCH, 0.75 / INCH
"""Points to a millimetre: 3/16 and 1/8 of an inch to the foot."""
SHORT_OF, DOT = 6.0, 2.4
"""How far short of its work point a member's line stops, and the radius of the dot at its marked end."""
_WAYS = {(1, 0): "E", (-1, 0): "W", (0, 1): "N", (0, -1): "S"}
_NOTES = (
    "A DOT IS AT THE MARKED END. NORTH IS TOWARDS THE LATER LETTERS, AND EAST THE HIGHER NUMBERS.",
    "A BEAM'S LINE IS THE CENTRE OF ITS WEB, DRAWN A LITTLE SHORT. ITS TOP IS AT THE FLOOR'S LEVEL.",
    "E.G. B0 (5/8): B0'S MAIN PIECE STARTS 5/8 ALONG ITS LINE FROM THE LINE THAT ITS DOT STOPS AT.",
    "E.G. C0 (E): COLUMN C0 IS CENTRED ON THE GRID, MARKED END DOWN. ITS TOP SIDE FACES EAST.",
    "A COLUMN'S FOOT IS THE END OF ITS MAIN PIECE. ANY BASE PLATE IS BELOW THAT.",
    "THE TABLE GIVES THE ENDS OF A BRACE'S AXIS, WHICH IS THROUGH THE MIDDLE OF ITS OVERALL SECTION,",
    "HOW FAR THAT IS OFF THE GRID LINE, AND WHERE ITS TOP SIDE FACES. A PAIR IS DRAWN AS ONE LINE.",
)
_HEADS = (
    "MARK",
    "LINE",
    "OFF LINE",
    "TOP FACES",
    "DOT: EAST OF 1",
    "DOT: EL.",
    "FAR END: EAST OF 1",
    "FAR END: EL.",
)

Grid = tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]


@dataclass
class Key:
    """Which label of a view says what, at points of its own paper. The fairness check reads by it."""

    placement: Placement
    title: Text | None = None
    spans: list[tuple[complex, complex, Text]] = field(default_factory=list)
    levels: list[tuple[complex, Text]] = field(default_factory=list)
    members: list[tuple[complex, complex, Text]] = field(default_factory=list)
    """Each one's two work points, in no order that says which is marked."""


@dataclass
class ErectionSet:
    sheets: list[Sheet]
    plans: list[Key]
    """One to a sheet, from the first."""
    elevations: list[Key]
    """On the last sheet, as the schedule is."""
    schedule: list[list[Text]]


def erection_set(order: Order, grid: Grid, members: Sequence[Member]) -> ErectionSet:
    style, sheets, plans = order.style, [], []
    for number, level in enumerate(grid[2], 1):
        beams = [each for each in members if each.role == "BEAM" and abs(each.pose.origin[2] - level) < 1]
        plan = _Plan(grid, style, beams, level)
        plans.append(plan.key)
        sheets.append(set_out(order, [plan], _notes(style), "FRAMING PLAN", f"E{number}", 1))
    elevations = [_Elevation(grid, style, members, line) for line in range(len(grid[1]))]
    rows = [list(_brace_row(each, grid, style)) for each in members if each.role == "BRACE"]
    schedule, cells = blocks.table("BRACES", _HEADS, rows, style)
    sheets.append(
        set_out(order, [*elevations, schedule], _notes(style), "ELEVATIONS", f"E{len(sheets) + 1}", 1)
    )
    by_row = [cells[start : start + len(_HEADS)] for start in range(len(_HEADS), len(cells), len(_HEADS))]
    return ErectionSet(sheets, plans, [each.key for each in elevations], by_row)


def _notes(style: Style) -> Figure:
    return blocks.table("", ["NOTES"], [[line] for line in _NOTES], style)[0]


def _length(value: float, style: Style) -> str:
    return style.length(sixty_fourths(value)) or "0"


def _facing(member: Member) -> str:
    return _WAYS[round(member.pose.z[0]), round(member.pose.z[1])]


def _line_of(member: Member, grid: Grid) -> int:
    return int(abs(np.subtract(grid[1], member.pose.origin[1])).argmin())


def _brace_row(brace: Member, grid: Grid, style: Style) -> Iterator[str]:
    off = brace.pose.origin[1] - grid[1][line := _line_of(brace, grid)]
    side = "" if abs(off) < 0.1 else " N" if off > 0 else " S"
    yield from (brace.mark, ascii_uppercase[line], _length(abs(off), style) + side, _facing(brace))
    yield from (_length(end[axis], style) for end in brace.ends for axis in (0, 2))


class _Framing(Crowd):
    """A view in single lines. Its paper starts at the grid's origin."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self.style, self.key = style, Key(Placement())
        self.placements.append(self.key.placement)

    def _grid_line(self, name: str, start: complex, end: complex) -> None:
        self.line(start, end, pen=Pen.CENTRE)
        self.circle(centre := end + 11 * (end - start) / abs(end - start), 11)
        self.write(letter(name, self.style, 13), centre)

    def _chain(
        self, points: Sequence[complex], scale: float, along: complex, levels: Sequence[float]
    ) -> None:
        """Each step is rounded from the first point, so that errors do not add up."""
        counts = [sixty_fourths(((point - points[0]) / along).real / scale) for point in points]
        steps = [letter(self.style.length(b - a), self.style, 10, stack=True) for a, b in pairwise(counts)]
        labels = [(n, n + 1, text) for n, text in enumerate(steps)]
        options = (dimensions.chain(points, labels, along, level, self.style) for level in levels)
        texts = self.choose(options).texts
        self.key.spans += [(a, b, text) for (a, b), text in zip(pairwise(points), texts, strict=True)]

    def _member(self, start: complex, end: complex) -> None:
        step = (end - start) / abs(end - start) * SHORT_OF
        self.line(start + step, end - step, pen=Pen.BORDER)
        self.circle(start + step, DOT, is_filled=True)

    def _label(self, start: complex, end: complex, words: str) -> None:
        """Along its line, and as near to it as it can be."""
        text, run = letter(words, self.style, 9.5), end - start
        way = 1 if abs(run.real) > abs(run.imag) else 1j
        lean = abs((run / way).imag / (run / way).real) * text.width / 2

        def options() -> Iterator[Figure]:
            for share, side in product((0.5, 0.38, 0.62, 0.26, 0.74, 0.16, 0.84), (1, -1)):
                figure, aside = Figure(), side * 1j * way * (text.height / 2 + 2 + lean)
                figure.write(text, start + share * run + aside, way)
                yield figure

        ends = sorted((start, end), key=lambda point: (point.real, point.imag))
        self.key.members.append((ends[0], ends[1], self.choose(options()).texts[0]))

    def _title(self, words: str) -> None:
        underline(self, words, self.style, 15)
        self.key.title = self.texts[-1]


class _Plan(_Framing):
    def __init__(self, grid: Grid, style: Style, beams: Sequence[Member], level: float) -> None:
        super().__init__(style)
        xs, ys = ([PLAN_SCALE * value for value in line] for line in grid[:2])
        for number, x in enumerate(xs, 1):
            self._grid_line(str(number), complex(x, ys[-1] + 8), complex(x, ys[-1] + 62))
        for name, y in zip(ascii_uppercase, ys, strict=False):
            self._grid_line(name, complex(-8, y), complex(-62, y))
        for x, y in product(xs, ys):
            self.rectangle(complex(x - 2.5, y - 2.5), complex(x + 2.5, y + 2.5))
        self._chain([complex(x, ys[-1] + 8) for x in xs], PLAN_SCALE, 1, [ys[-1] + 42])
        self._chain([complex(-8, y) for y in ys], PLAN_SCALE, 1j, [42])
        ends = [PLAN_SCALE * (beam.ends[:, :2] @ (1, 1j)) for beam in beams]
        lines = [_work_points(each, ends, xs, ys) for each in ends]
        for line in lines:
            self._member(*line)
        for beam, line, (tip, _) in sorted(
            zip(beams, lines, ends, strict=True), key=lambda e: abs(np.diff(e[1]))
        ):
            self._label(*line, f"{beam.mark} ({_length(abs(tip - line[0]) / PLAN_SCALE, style)})")
        for (left, right), (low, high) in product(pairwise(xs), pairwise(ys)):
            self._bay(complex(left, low), complex(right, high), lines)
        self._title(f"FRAMING PLAN, TOP OF STEEL EL. {_length(level, style)}")

    def _bay(self, low: complex, high: complex, lines: list[tuple[complex, complex]]) -> None:
        """Beams from the west line at their south ends, a skewed one at both; headers from the south."""

        def is_inside(point: complex) -> bool:
            return low.real + 1 < point.real < high.real - 1 and low.imag + 1 < point.imag < high.imag - 1

        own = [
            sorted(line, key=lambda p: (round(p.imag), p.real)) for line in lines if is_inside(sum(line) / 2)
        ]
        beams = sorted(((a, b) for a, b in own if b.imag - a.imag > 1), key=lambda line: line[0].real)
        steps = range(26, round(high.imag - low.imag) // 2, 7)
        feet = [low, *(foot for foot, _ in beams), complex(high.real, low.imag)]
        self._chain(feet, PLAN_SCALE, 1, [low.imag + step for step in steps])
        for head in (head for foot, head in beams if abs(head.real - foot.real) > 1):
            self._chain(
                [complex(low.real, high.imag), head], PLAN_SCALE, 1, [high.imag - 6 - n for n in steps]
            )
        if headers := sorted(((a, b) for a, b in own if b.imag - a.imag < 1), key=lambda line: line[0].imag):
            west = headers[0][0].real
            points = [complex(west, low.imag), *(start for start, _ in headers)]
            self._chain(points, PLAN_SCALE, 1j, [step - west for step in (20, 27, 34, 41)])


def _work_points(
    ends: Floats, others: Sequence[Floats], xs: list[float], ys: list[float]
) -> tuple[complex, complex]:
    """Where a beam's line, run on past each end, first crosses a grid line or a beam that runs north."""
    start, end = (complex(point) for point in ends)
    run = end - start
    if abs(run.real) < abs(run.imag):
        shares = [(y - start.imag) / run.imag for y in ys]
    else:
        north = [
            a.real for a, b in others if abs((a - b).real) < 0.01 and (a - start).imag * (b - start).imag < 0
        ]
        shares = [(x - start.real) / run.real for x in (*xs, *north)]
    return start + max(s for s in shares if s < 0) * run, start + min(s for s in shares if s > 1) * run


class _Elevation(_Framing):
    """On one lettered line, looking north."""

    def __init__(self, grid: Grid, style: Style, members: Sequence[Member], line: int) -> None:
        super().__init__(style)
        own = [each for each in members if each.role != "BEAM" and _line_of(each, grid) == line]
        ends = [tuple(map(complex, ELEVATION_SCALE * (each.ends[:, ::2] @ (1, 1j)))) for each in own]
        xs, top = [ELEVATION_SCALE * x for x in grid[0]], ELEVATION_SCALE * grid[2][-1]
        for number, x in enumerate(xs, 1):
            self._grid_line(str(number), complex(x, top + 4), complex(x, top + 26))
        feet = {round(each.pose.origin[2], 3) for each in own if each.role == "COLUMN"}
        names = dict.fromkeys(grid[2], "T.O.S.") | {z: "SPLICE" if z else "COLUMN FOOT" for z in feet}
        for level, name in names.items():
            at = complex(xs[-1] + 26, ELEVATION_SCALE * level)
            self.line(complex(-12, at.imag), at, pen=Pen.THIN if name == "T.O.S." else Pen.CENTRE)
            text = letter(f"{name} EL. {_length(level, style)}", style, 9.5)
            self.key.levels.append((at, self.write(text, at + 4 + text.width / 2)))
        for start, end in ends:
            self._member(start, end)
        for member, (start, end) in zip(own, ends, strict=True):
            self._label(start, end, member.mark + f" ({_facing(member)})" * (member.role == "COLUMN"))
        self._title(f"ELEVATION ON LINE {ascii_uppercase[line]}, LOOKING NORTH")
