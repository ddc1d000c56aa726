"""Reads a piece's hand from a single view, in which only a line's type tells it.

A leg or a flange that comes towards the reader is drawn with a solid line, and one that goes away is dashed.
"""

from steelenv.families.modelling.fairness.legend import Legend, section_stations
from steelenv.families.modelling.fairness.paper import Paper, UnfairError
from steelenv.steel.section import Kind, Section, Slab

_TOWARDS_READER = {"elevation": -1, "plan": 1}
"""An elevation's reader stands at -y, and a plan's at +z."""
_LEAST_SHARE = 0.3
"""The line must run along this share of the piece. Cuts and fittings may take the rest."""


def hand_from_ink(paper: Paper, legend: Legend, section: Section) -> dict[str, int]:
    """Return whether the section's own axis runs with the sheet's or against it, along the line of sight."""
    across, frame, low, high = legend.edges[0]
    face = next(slab for slab in section.slabs if slab.across == across)
    outstanding = next(slab for slab in section.slabs if slab.normal == across)
    if section.kind is Kind.ANGLE and section.depth != section.width:
        _require_width(legend, section, face)

    bottom, top = face.span
    inner_surface = min((outstanding.low, outstanding.high), key=lambda level: abs(2 * level - bottom - top))
    on_line = low + (high - low) * (inner_surface - bottom) / (top - bottom)
    stations = [
        ((end - on_line) / frame.right).real
        for dimension in legend.dimensions
        if dimension.frame == frame and dimension.axis == "x"
        for end in dimension.ends
    ]
    if not stations:
        raise UnfairError("no view fixes the hand")
    start, end = (on_line + station * frame.right for station in (min(stations), max(stations)))
    least = _LEAST_SHARE * abs(end - start)
    is_solid = paper.length_along(paper.outlines, start, end) > least
    is_dashed = paper.length_along(paper.hidden_lines, start, end) > least
    if is_solid == is_dashed:
        raise UnfairError("no view fixes the hand")

    on_sheet = _TOWARDS_READER[frame.look] * (1 if is_solid else -1)
    in_section = 1 if sum(outstanding.span) / 2 > face.middle else -1
    return {face.normal: on_sheet * in_section}


def _require_width(legend: Legend, section: Section, leg: Slab) -> None:
    """Only a dimension across it can tell which of two unequal legs faces the reader."""
    levels = section_stations(section)
    for dimension in legend.dimensions:
        ends = {levels.get(station) for station in dimension.stations}
        if dimension.axis == leg.across and ends == set(leg.span):
            return
    raise UnfairError("no dimension says which leg is in view")
