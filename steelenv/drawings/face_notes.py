"""This module writes the notes on one face: the call-outs of its holes, and the notes on its cuts."""

import cmath
import math
from collections.abc import Collection

from steelenv.drawings import symbols
from steelenv.drawings.edge_notes import add_edge_notes
from steelenv.drawings.faces import DrawnFace, gauge_lines, grid_size, group_by_size
from steelenv.drawings.figure import Pen
from steelenv.drawings.index import CallOut
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.lettering import Text
from steelenv.drawings.paper import HORIZONTAL, UP, VERTICAL
from steelenv.drawings.round_dimensions import note_round
from steelenv.drawings.styles import Style
from steelenv.steel.assembly import Vector
from steelenv.steel.piece import Hole
from steelenv.steel.section import Kind

HoleGroup = tuple[Hole, ...]
"""A group is some holes of one size, which share a call-out."""

_SAME_DIAMETER = 0.1
_SHORTEST_LEADER = 16
"""A leader that aimed at the centre of a hole with a larger radius, in points, would start inside it."""
_MOST_REPEATED_GAUGES = 2
"""If more groups than this are all alike, they share one call-out."""
_MOST_GAUGE_CALL_OUTS = 3
"""A flange that would need more than this is clearer in a plan of its own."""


def add_notes(face: DrawnFace, usual_hole: float, behind_slots: Collection[Hole]) -> None:
    """Add all of a face's call-outs and notes. `behind_slots` are the holes under a fitting's slots."""
    if face.piece.barrel:
        note_round(face)
        return
    for holes in _call_out_groups(face):
        _call_out(face, holes, usual_hole, behind_slots)
        if holes[0].travel:
            _add_slot_arrow(face, holes)
        _draw_countersinks(face, holes)
    add_edge_notes(face)


def gauge_groups(flange: DrawnFace) -> list[HoleGroup]:
    """Return a flange's holes in a few groups that a gauge can describe, or nothing if it needs a plan."""
    holes = flange.element.holes
    if not flange.element.outline.is_rectangle or flange.element.openings:
        return []
    if any(hole.travel or hole.blind or hole.countersinks for hole in holes):
        return []
    groups = flange.hole_groups_by_size()
    if not all(_is_on_one_gauge(group) for group in groups):
        return []
    patterns = {(group[0].diameter, frozenset(gauge_lines(group))) for group in groups}
    if len(patterns) == 1 and len(groups) > _MOST_REPEATED_GAUGES:
        return [holes]
    return groups if len(groups) <= _MOST_GAUGE_CALL_OUTS else []


def call_out_gauges(flange: DrawnFace) -> None:
    """Call out each group's size and gauge on an elevation, which sees the flange edge on."""
    style = flange.view.style
    for holes in gauge_groups(flange):
        lines = gauge_lines(holes)
        is_far = min(lines) > 0
        gauge = f"GA {style.units.size(2 * abs(holes[0].q))}"
        if len(lines) == 1:
            gauge += f" {style.side_label(is_near=not is_far, is_far=is_far)}"
        size_text, gauge_text = flange.annotator.add_note(
            [_size_words(holes, style), gauge],
            flange.hole_centres(holes),
            frame=_call_out_frame(holes, style),
            pen=Pen.HIDDEN if is_far else Pen.THIN,
        )
        flange.annotator.index.call_outs.append(
            CallOut(element=flange.slab.name, holes=holes, size=size_text, view=flange.view, gauge=gauge_text)
        )


def _is_on_one_gauge(holes: HoleGroup) -> bool:
    """Return whether the holes fill one line, or two lines at the same distance from the centre."""
    distances = {abs(q) for q in gauge_lines(holes)}
    return len(distances) == 1 and len(holes) == grid_size(holes)


def _call_out_groups(face: DrawnFace) -> list[HoleGroup]:
    """Return one group for each size, if each has lines of its own. Otherwise split them along the member."""
    sizes = group_by_size(face.element.holes)
    line_count = len(gauge_lines(face.element.holes))
    sizes_share_a_line = sum(len(gauge_lines(holes)) for holes in sizes) > line_count
    if face.slab.name == "web" or sizes_share_a_line:
        return face.hole_groups_by_size()
    return sizes


def _call_out(face: DrawnFace, holes: HoleGroup, usual_hole: float, behind_slots: Collection[Hole]) -> None:
    style = face.view.style
    remarks = _machining_words(face, holes[0])
    if face.piece.kind is Kind.TUBE:
        through = "THRU" if style.habits else "THRU BOTH WALLS"
        remarks.append(through if face.has_twin else "THIS WALL ONLY")
    if any(hole in behind_slots for hole in holes):
        remarks.append(f"(IN {face.role})")
    is_usual = not holes[0].travel and abs(holes[0].diameter - usual_hole) < _SAME_DIAMETER
    size_text = None
    remark_texts: list[Text] = []
    if style.calls_out_usual_holes or not is_usual or remarks:
        targets, standoff = face.hole_centres(holes), _radius_on_paper(face, holes[0])
        if style.is_fresh and standoff > _SHORTEST_LEADER:
            targets, standoff = _rim_points(face, holes), 0
        size_text, *remark_texts = face.annotator.add_note(
            [_size_words(holes, style), *remarks],
            targets,
            frame=_call_out_frame(holes, style),
            standoff=standoff,
        )
    face.annotator.index.call_outs.append(
        CallOut(
            element=face.slab.name, holes=holes, size=size_text, view=face.view, remarks=tuple(remark_texts)
        )
    )


def _rim_points(face: DrawnFace, holes: HoleGroup) -> list[Vector]:
    """Return the points at which the diagonals leave each hole."""
    points = []
    for hole in holes:
        for degrees in (45, 135, 225, 315):
            outwards = cmath.rect(hole.diameter / 2, math.radians(degrees))
            end = max(hole.reach, -hole.reach, key=lambda reach: (reach / outwards).real)
            points.append(hole.centre + end + outwards)
    return [face.point(point.real, point.imag) for point in points]


def _machining_words(face: DrawnFace, hole: Hole) -> list[str]:
    """Return a line for a slot's skew, for a blind hole's depth, and for each countersink."""
    units = face.view.style.units
    lines = []
    if _is_skewed_slot(hole):
        lines.append(f"AT {round(min(hole.angle, 180 - hole.angle), 1):g}° TO LENGTH")
    if hole.blind:
        surface = face.surface_words(face.slab, hole.blind.side)
        lines.append(f"{units.size(hole.blind.depth)}{units.mark} DEEP FROM {surface}")
    for sink in hole.countersinks:
        surface = face.surface_words(face.slab, sink.side)
        lines.append(f"CSK Ø{units.size(sink.diameter)}{units.mark} x {round(sink.angle, 1):g}° {surface}")
    return lines


def _is_skewed_slot(hole: Hole) -> bool:
    return bool(hole.travel) and hole.angle not in (0, 90)


def _draw_countersinks(face: DrawnFace, holes: HoleGroup) -> None:
    for hole in holes:
        for sink in hole.countersinks:
            pen = Pen.OUTLINE if face.is_near(sink.side) else Pen.HIDDEN
            face.view.circle(
                face.to_paper(hole.x, hole.q), sink.diameter / 2 * face.view.shortening.scale, pen
            )


def _size_words(holes: HoleGroup, style: Style) -> str:
    hole = holes[0]
    pattern = style.slot_call_out if hole.travel else style.hole_call_out
    words = pattern.format(
        count=len(holes),
        size=style.units.size(hole.diameter),
        length=style.units.size(hole.diameter + hole.travel),
    )
    if len(holes) == 1:
        return words.replace("HOLES", "HOLE").replace("SLOTS", "SLOT")
    return words


def _call_out_frame(holes: HoleGroup, style: Style) -> NoteFrame:
    if not style.frames_call_outs:
        return "none"
    return "pointed" if holes[0].travel else "pill"


def _radius_on_paper(face: DrawnFace, hole: Hole) -> float:
    return hole.diameter / 2 * face.view.shortening.scale


def _add_slot_arrow(face: DrawnFace, slots: HoleGroup) -> None:
    """Show the slots' direction, since a short slot is drawn very nearly round."""
    centres = [face.to_paper(slot.x, slot.q) for slot in slots]
    direction = VERTICAL if slots[0].angle else HORIZONTAL
    if _is_skewed_slot(slots[0]):
        upwards = 1 if face.side_of(face.high) == UP else -1
        direction = cmath.rect(1, upwards * math.radians(slots[0].angle))
    face.view.add_clearest(symbols.slot_arrow_options(centres, direction, _radius_on_paper(face, slots[0])))
