"""An erection set has a plan of each floor, and an elevation on each lettered line.

A divided set keeps to small sheets however large the building is, by showing it an area at a time.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from steelenv.drawings.figure import Figure
from steelenv.drawings.framing_elevations import FramingElevation, elevation_scale
from steelenv.drawings.framing_plans import ElevationReference, Floor, FramingPlan
from steelenv.drawings.framing_views import PLAN_SCALE, FramingIndex, GridLines
from steelenv.drawings.sheets import DrawingSheet, PaperSize, PaperTooSmallError, arrange_sheet
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.styles import Style
from steelenv.drawings.tables import draw_table
from steelenv.drawings.work_points import beam_lines, beams_at, brace_line, columns_at
from steelenv.steel.assembly import Member
from steelenv.steel.inches import sixteenths

_NOTES = (
    "DOT SHOWS MARKED END. B.O.C. IS BOTTOM OF COLUMN SHAFT.",
    "COLUMNS, BEAM WEBS AND GUSSETS ARE CENTERED ON THEIR LINES.",
)
_PLAN_NOTES = ("SETBACK IS ON BEAM'S CENTER LINE, FROM ITS CUT END TO THE WEB OR COLUMN FACE IT FRAMES TO.",)
_BRACE_NOTES = (
    "W.P. IS AT MID-DEPTH OF BEAM OR AT B.O.C., AND ON GRID OR MIDWAY BETWEEN GRIDS.",
    "BRACES ARE CENTERED ON WORK LINE. ANGLES HAVE IT ON GAUGE LINE NEAREST HEEL.",
)
_DIVIDED_NOTES = (
    "ERECT ONLY WHAT IS DRAWN. SOME CONNECTIONS ARE FOR A LATER SEQUENCE.",
    "STEEL ON A MATCH LINE IS DRAWN IN THE VIEW TO WEST OR SOUTH.",
)

_ON_AREA_EDGE = 1
"""This tolerance is in millimetres."""
_MOST_ELEVATIONS_ON_A_SHEET = 8
"""Few sheets have room for more, so no more are tried."""

_WHOLE_PAPERS = ((17, 11), (24, 18), (36, 24), (42, 30), (48, 36))
_DIVIDED_PAPERS = ((17, 11), (24, 18))
"""Every label on the larger of these is legible in a picture of a quarter of it."""
# Views of these sizes, in points between their outer grid lines, leave room on that paper for all else.
_WIDEST_PLAN = 1450
_DEEPEST_PLAN = 720
_WIDEST_ELEVATION = 1350


@dataclass
class ErectionSet:
    sheets: list[DrawingSheet]
    plans: list[FramingIndex]
    """The index of each plan. The plans have a sheet each, and come first."""
    elevations: list[FramingIndex]
    """The index of each elevation."""


class _Division(NamedTuple):
    """This says how a set divides its frame among sheets. Its sizes are in points."""

    papers: Sequence[PaperSize]
    notes: Sequence[str] = ()
    widest_plan: float = math.inf
    deepest_plan: float = math.inf
    widest_elevation: float = math.inf


def erection_set(
    order: ShopOrder, grid: Sequence[tuple[float, ...]], members: Sequence[Member]
) -> ErectionSet:
    """Return a frame's erection drawings, with each floor on one sheet and the elevations on few more.

    `grid` holds the x, the y and the z of its grid's lines.
    """
    return _draw_set(order, grid, members, _Division(papers=_WHOLE_PAPERS))


def divided_erection_set(
    order: ShopOrder, grid: Sequence[tuple[float, ...]], members: Sequence[Member]
) -> ErectionSet:
    """Return the drawings of a frame of any size, or of part of one, on as many small sheets as it takes."""
    division = _Division(
        papers=_DIVIDED_PAPERS,
        notes=_DIVIDED_NOTES,
        widest_plan=_WIDEST_PLAN,
        deepest_plan=_DEEPEST_PLAN,
        widest_elevation=_WIDEST_ELEVATION,
    )
    return _draw_set(order, grid, members, division)


def _draw_set(
    order: ShopOrder, grid: Sequence[tuple[float, ...]], members: Sequence[Member], division: _Division
) -> ErectionSet:
    numbered, lettered, levels = grid
    lines = GridLines(numbered=numbered, lettered=lettered, floors=levels)
    floors = list(_floors(lines, members, division))

    # The elevations are laid out first, since the plans refer to their sheets.
    elevations = list(_elevations(lines, members, order.style, division.widest_elevation))
    elevation_sheets = _elevation_sheets(order, elevations, division, first_page=len(floors))

    notes = _notes_table([*_NOTES, *_PLAN_NOTES, *division.notes], order.style)
    plans, sheets = [], []
    for page, (area, floor) in enumerate(floors):
        plan = FramingPlan(area, order.style, floor._replace(references=_references(area, elevations)))
        plan.index.page = page
        plans.append(plan.index)
        sheets.append(arrange_sheet(order, [plan], notes, "FRAMING PLAN", _sheet_name(page), division.papers))
    return ErectionSet(
        sheets=sheets + elevation_sheets, plans=plans, elevations=[view.index for view in elevations]
    )


def _sheet_name(page: int) -> str:
    return f"E{page + 1}"


def _notes_table(notes: Sequence[str], style: Style) -> Figure:
    return draw_table("", ["GENERAL NOTES (U.N.O.)"], [[line] for line in notes], style).figure


def _references(area: GridLines, elevations: Sequence[FramingElevation]) -> list[ElevationReference]:
    """Return a reference to each elevation that shares a bay with the area, on whatever lettered line."""
    return [
        ElevationReference(letter=view.letter, number=view.number, sheet=_sheet_name(view.index.page))
        for view in elevations
        if view.grid.numbered[0] < area.numbered[-1] and view.grid.numbered[-1] > area.numbered[0]
    ]


def _elevation_sheets(
    order: ShopOrder, elevations: Sequence[FramingElevation], division: _Division, first_page: int
) -> list[DrawingSheet]:
    """Return sheets that hold the elevations in order, and tell each elevation its page."""
    brace_notes = _BRACE_NOTES if any(view.index.braces for view in elevations) else ()
    notes = _notes_table([*_NOTES, *brace_notes, *division.notes], order.style)
    sheets: list[DrawingSheet] = []
    while elevations:
        page = first_page + len(sheets)
        sheet, count = _fullest_sheet(order, elevations, notes, _sheet_name(page), division.papers)
        for view in elevations[:count]:
            view.index.page = page
        elevations = elevations[count:]
        sheets.append(sheet)
    return sheets


def _fullest_sheet(
    order: ShopOrder, figures: Sequence[Figure], notes: Figure, number: str, papers: Sequence[PaperSize]
) -> tuple[DrawingSheet, int]:
    """Return a sheet with as many of the first figures as it can hold, and how many those are."""
    for count in range(min(len(figures), _MOST_ELEVATIONS_ON_A_SHEET), 1, -1):
        try:
            return arrange_sheet(order, list(figures[:count]), notes, "ELEVATIONS", number, papers), count
        except PaperTooSmallError:
            continue
    return arrange_sheet(order, [figures[0]], notes, "ELEVATIONS", number, papers), 1


def _areas(grid: GridLines, widest: float, deepest: float) -> list[GridLines]:
    """Divide a grid into areas of whole bays, from west to east and then from south to north."""
    return [
        GridLines(
            numbered=grid.numbered[east],
            lettered=grid.lettered[north],
            floors=grid.floors,
            lines_to_west=east.start,
            lines_to_south=north.start,
        )
        for north, east in product(_runs(grid.lettered, deepest), _runs(grid.numbered, widest))
    ]


def _runs(lines: Sequence[float], longest: float) -> list[slice]:
    """Divide grid lines into runs of at most this length. Each starts with the line that ends the last."""
    runs, first = [], 0
    for line in range(2, len(lines)):
        if lines[line] - lines[first] > longest:
            runs.append(slice(first, line))
            first = line - 1
    return [*runs, slice(first, len(lines))]


def _is_drawn_in(area: GridLines, member: Member) -> bool:
    """Return whether a member's middle is in the area. One on an edge belongs to the west or the south."""
    x, y, _ = member.ends.mean(axis=0)
    if area.lines_to_west and x < area.numbered[0] + _ON_AREA_EDGE:
        return False
    if area.lines_to_south and y < area.lettered[0] + _ON_AREA_EDGE:
        return False
    if x >= area.numbered[-1] + _ON_AREA_EDGE:
        return False
    # A brace on the last line stands a little to the north of it.
    return member.role == "BRACE" or bool(y < area.lettered[-1] + _ON_AREA_EDGE)


def _floors(
    grid: GridLines, members: Sequence[Member], division: _Division
) -> Iterator[tuple[GridLines, Floor]]:
    """Yield each area of each floor that has any beam, and what it shows, as yet without references."""
    areas = _areas(grid, division.widest_plan / PLAN_SCALE, division.deepest_plan / PLAN_SCALE)
    columns = {level: columns_at(members, level) for level in grid.floors}
    beams = {level: beam_lines(grid, beams_at(members, level), columns[level]) for level in grid.floors}
    setbacks = Counter(
        sixteenths(line.setback) for lines in beams.values() for line in lines if line.is_carried
    )
    usual = max(setbacks, key=setbacks.__getitem__, default=0)
    for level, area in product(grid.floors, areas):
        if shown := [line for line in beams[level] if _is_drawn_in(area, line.beam)]:
            yield area, Floor(level=level, beams=shown, columns=columns[level], usual_setback=usual)


def _elevations(
    grid: GridLines, members: Sequence[Member], style: Style, widest: float
) -> Iterator[FramingElevation]:
    """Yield an elevation of each stretch of each lettered line, if it has any column or brace."""
    standing = [member for member in members if member.role != "BEAM"]
    number = 0
    for line, letter in enumerate(grid.letters):
        on_line = [member for member in standing if grid.lettered_line_of(member) == line]
        scale = elevation_scale(is_braced=any(member.role == "BRACE" for member in on_line))
        for stretch in _areas(grid, widest / scale, math.inf):
            if shown := [member for member in on_line if _is_drawn_in(stretch, member)]:
                columns = [member for member in shown if member.role == "COLUMN"]
                braces = [brace_line(member, grid, members) for member in shown if member.role == "BRACE"]
                number += 1
                yield FramingElevation(stretch, style, columns, braces, letter, number)
