"""Finds the work points between which a frame's beams and braces run, and how each is set from them.

A figure that is measured from a face or a work point is a whole number of sixteenths. The same place,
measured from a grid line, would take in half of a rolled section's thickness or depth, which is not.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steelenv.drawings.framing_views import GridLines
from steelenv.drawings.prisms import prism_model
from steelenv.steel.assembly import Member
from steelenv.steel.section import Kind, Section

_ON_LINE = 1
"""Two places in a building that are fewer millimetres apart than this lie on one line."""


class BeamLine(NamedTuple):
    """A beam's line runs between two work points of the plan, each `x + yj`, from its marked end."""

    beam: Member
    start: complex
    end: complex
    setback: float
    """The marked end stops this far short of the face that carries it, or else of its work point."""
    is_carried: bool


class BraceLine(NamedTuple):
    """A brace's work line runs between two work points of an elevation, each `x + zj`."""

    brace: Member
    start: complex
    """This one is at the marked end."""
    end: complex
    to_first_hole: float
    off_grid: float
    """Its face on the gusset is this far north of the grid line. It is 0 if the gusset passes through it."""


def section_of(member: Member) -> Section:
    main, _ = member.pieces[0]
    return main.section


def plan_ends(member: Member) -> tuple[complex, complex]:
    """Return the ends of its main piece in plan, with the marked one first."""
    (x0, y0, _), (x1, y1, _) = member.ends.tolist()
    return complex(x0, y0), complex(x1, y1)


def beams_at(members: Sequence[Member], level: float) -> list[Member]:
    return [beam for beam in members if beam.role == "BEAM" and abs(beam.pose.origin[2] - level) < _ON_LINE]


def columns_at(members: Sequence[Member], level: float) -> list[Member]:
    columns = [member for member in members if member.role == "COLUMN"]
    return [column for column in columns if column.ends[0, 2] < level < column.ends[1, 2] + _ON_LINE]


def beam_lines(grid: GridLines, beams: Sequence[Member], columns: Sequence[Member]) -> list[BeamLine]:
    """Return the line of each beam of one floor."""
    steel = [plan_ends(beam) for beam in beams]
    spans = [_between_work_points(start, end, grid, steel) for start, end in steel]
    lines = []
    for beam, (marked_end, _), (start, end) in zip(beams, steel, spans, strict=True):
        way = (end - start) / abs(end - start)
        to_face = _to_column_face(start, way, columns) or _to_web_face(start, way, beams, spans)
        setback = abs(marked_end - start) - to_face
        lines.append(BeamLine(beam=beam, start=start, end=end, setback=setback, is_carried=to_face > 0))
    return lines


def _between_work_points(
    start: complex, end: complex, grid: GridLines, steel: Sequence[tuple[complex, complex]]
) -> tuple[complex, complex]:
    """Run a beam's line on past each end, until it meets a grid line or a beam that runs north."""
    run = end - start
    if abs(run.real) < abs(run.imag):
        shares = [(y - start.imag) / run.imag for y in grid.lettered]
    else:
        supports = [
            a.real
            for a, b in steel
            if abs(a.real - b.real) < _ON_LINE and min(a.imag, b.imag) < start.imag < max(a.imag, b.imag)
        ]
        shares = [(x - start.real) / run.real for x in (*grid.numbered, *supports)]
    before = max(share for share in shares if share < 0)
    after = min(share for share in shares if share > 1)
    return start + before * run, start + after * run


def _to_column_face(point: complex, way: complex, columns: Sequence[Member]) -> float:
    """Return how far it is, that way, to the face of a column at the point. Return 0 if there is none."""
    for column in columns:
        if abs(complex(*column.pose.origin[:2]) - point) < _ON_LINE:
            section = section_of(column)
            if round((way / complex(*column.pose.z[:2])).real):
                return section.depth / 2
            return (section.width if section.kind is Kind.TUBE else section.web_thickness) / 2
    return 0


def _to_web_face(
    point: complex, way: complex, beams: Sequence[Member], spans: Sequence[tuple[complex, complex]]
) -> float:
    """Return how far it is, that way, to the face of a web through the point. Return 0 if there is none."""
    for beam, (start, end) in zip(beams, spans, strict=True):
        length = abs(end - start)
        along = (end - start) / length
        local = (point - start) / along
        if abs(local.imag) < _ON_LINE < local.real < length - _ON_LINE:
            return section_of(beam).web_thickness / 2 / abs((way / along).imag)
    return 0


def brace_line(brace: Member, grid: GridLines, members: Sequence[Member]) -> BraceLine:
    """Return the work line of a brace that stands on a lettered line, among the frame's members."""
    y = grid.lettered[grid.lettered_line_of(brace)]
    middle = complex(brace.ends[:, 0].mean(), y)
    xs = [*grid.numbered, *((west + east) / 2 for west, east in pairwise(grid.numbered))]
    work_points = []
    for x, _, z in brace.ends:
        level = _nearest([0, *grid.floors], z)
        work_points.append(complex(_nearest(xs, x), level - _depth_at(middle, beams_at(members, level)) / 2))
    start, end = work_points

    main, pose = brace.pieces[0]
    model = prism_model(main, pose.within(brace.pose))
    way = (end - start) / abs(end - start)
    to_holes = [((complex(bore.centre[0], bore.centre[2]) - start) / way).real for bore in model.bores]
    northwards = model.points[:, 1] - y
    off_grid = float(np.clip(0, northwards.min(), northwards.max()))
    return BraceLine(brace=brace, start=start, end=end, to_first_hole=min(to_holes), off_grid=off_grid)


def _nearest(values: Sequence[float], target: float) -> float:
    return min(values, key=lambda value: abs(value - target))


def _depth_at(point: complex, beams: Sequence[Member]) -> float:
    """Return the depth of the beam that runs east or west through the point, or 0 on the ground."""
    for beam in beams:
        west, east = sorted(plan_ends(beam), key=lambda end: end.real)
        if west.real < point.real < east.real and abs((west + east).imag / 2 - point.imag) < _ON_LINE:
            return section_of(beam).depth
    return 0
