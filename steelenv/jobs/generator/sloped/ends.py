"""Details more kinds of connection for a level beam. Each is a `Connect`, as those in `connections` are."""

import math
from dataclasses import replace

from steelenv.jobs.generator import connections, cuts
from steelenv.jobs.generator.bolts import short_slot
from steelenv.jobs.generator.bracing import TUBE_SLOT_CLEARANCE
from steelenv.jobs.generator.connections import CUT_CLEARANCE, LEFT, PLATE_EDGE, RIGHT, BeamEnd
from steelenv.jobs.generator.parts import EPSILON, HoleSize, Z, rectangle
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import vector
from steelenv.steel.contour import Bevel, Side, tidy
from steelenv.steel.corners import Corner
from steelenv.steel.inches import INCH, round_up
from steelenv.steel.section import Kind

# These odds are chosen for variety.
SLOTTED_CHANCE = 0.5
_ROW_DROP_CHANCE = 0.2

# These are typical shop values, in inches.
FILL_THICKNESSES = (3 / 16, 1 / 4, 5 / 16, 3 / 8)
ROOT_OPENING = 0.25
"""A flange that is to be welded stops this far from the column."""
_ROW_DROPS = (0.25, 1.25)
_FLUSH_CUT_PAST_COPE = (0.75, 1.5)
"""The least leaves some straight edge beside the rounded corner."""
_THROUGH_PLATE_TAIL = 0.5
"""A through plate stands this far out of the column's far wall, for its weld."""
_BEVEL_ANGLES = (30, 45)
_MOMENT_STEPS = (3 / 16, 1 / 4)
"""The top flange is set back by one of these from the bottom one, and the web by one more."""
_ACCESS_HOLE_HEIGHTS = (1, 1, 1.25)
_ACCESS_HOLE_LENGTHS = (1.5, 2)
"""An access hole runs this far past the tip of its flange."""


def varied_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a shear tab on either side of the web, with its holes now and then lower than usual."""
    is_slotted = not end.slope and structure.chance(SLOTTED_CHANCE)
    connections.add_tab(
        _with_row_drop(structure, end), _on_either_side(structure, end), is_slotted=is_slotted
    )


def filled_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a slotted tab, and a loose fill plate on each side of the web."""
    fill = structure.pick(*FILL_THICKNESSES)
    connections.add_tab(
        _with_row_drop(structure, end), _on_either_side(structure, end), is_slotted=True, fill=fill
    )


def flush_cut_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a tab of the girder's full depth that stands out past its flanges, or else a plain tab.

    To pass it, half of each of the beam's flanges is cut flush with the web, further back than the cope.
    """
    beam = end.beam
    if beam.kind is not Kind.BEAM or _is_bottom_coped(end):
        varied_tab(structure, end)
        return
    structure, end = _with_row_drop(structure, end), _on_either_side(structure, end)
    standards = structure.standards
    line = end.setback + standards.end_distance
    past_cope = structure.between(*_FLUSH_CUT_PAST_COPE, step=0.25)
    past_bolts = round_up(standards.end_distance + PLATE_EDGE + CUT_CLEARANCE, 0.25)
    length = max(cuts.coped_length(beam, cuts.TOP, end.index) + past_cope, past_bolts)
    outline = connections.stiffener_outline(end.support.shape, width=end.setback + length - CUT_CLEARANCE)
    plate = connections.add_web_plate(structure, end, outline)
    side = end.beam_side(connections.fitting_side(end))
    for flange in (cuts.TOP, cuts.BOTTOM):
        cuts.trim_flange(beam, flange, end.index, side, length, kept=beam.shape.tw / 2)
    points = [end.at(line, 0, row) for row in connections.bolt_rows(standards, end)]
    structure.bolt([plate, beam], points, end.left, first_holes=short_slot(standards.bolt, end.along))


def through_plate(structure: Structure, end: BeamEnd) -> None:
    """Add a tab that passes right through a tube column, in a closed slot beside the beam's web."""
    end = _on_either_side(structure, end)
    standards, column = structure.standards, end.support
    rows = connections.bolt_rows(standards, end)
    line = end.setback + standards.end_distance
    top, bottom = rows[0] - standards.edge_distance, rows[-1] + standards.edge_distance
    column_width = 2 * float((end.origin - column.centre_at(0)) @ end.along)
    corners = rectangle(-column_width - _THROUGH_PLATE_TAIL, -bottom, line + PLATE_EDGE, -top)
    plate = connections.add_web_plate(structure, end, corners)
    structure.bolt([plate, end.beam], [end.at(line, 0, row) for row in rows], end.left)

    width = plate.shape.tw + TUBE_SLOT_CLEARANCE
    off_centre = connections.fitting_side(end) * (end.beam.shape.tw + plate.shape.tw) / 2
    slot = HoleSize(diameter=width, slot_length=bottom - top + width, slot_direction=vector(Z))
    column.drill(end.at(0, off_centre, (top + bottom) / 2), end.along, slot, snap=True)


def welded_moment(structure: Structure, end: BeamEnd) -> None:
    """Prepare both flanges to be welded to a column on site, and add a tab for the shear.

    Both bevels open upwards, so that the welder works downhand. The end has three stations: the bottom
    flange is the longest, then the top flange, then the web.
    """
    beam, shape = end.beam, end.beam.shape
    top_setback = structure.pick(*_MOMENT_STEPS)
    web_setback = top_setback + structure.pick(*_MOMENT_STEPS)
    angle = structure.pick(*_BEVEL_ANGLES)
    height = structure.pick(*_ACCESS_HOLE_HEIGHTS)
    length = structure.between(*_ACCESS_HOLE_LENGTHS, step=0.25)
    # The first row keeps its edge distance from the upper access hole.
    first_row = max(structure.standards.first_row, round_up(shape.tf + height + PLATE_EDGE, 0.5))
    tab_structure = structure.with_standards(
        end_distance=structure.standards.end_distance + web_setback,
        row_drop=first_row - structure.standards.first_row,
    )

    def station(distance: float) -> float:
        return cuts.station_from_end(beam, end.index, distance)

    def beside_flange(tip: float, face: float, into_web: int) -> list[Corner]:
        """Return an access hole's corners, from the flange's inner face round to the web's end."""
        root, far_side = station(tip + length), face + into_web * height
        return [
            Corner(root, face, height / 2),
            Corner(root, far_side, height / 2),
            Corner(station(web_setback), far_side),
        ]

    run = shape.tf * math.tan(math.radians(angle))
    upwards = [
        Corner(station(0), 0),
        Corner(station(run), shape.tf),
        *beside_flange(0, shape.tf, into_web=1),
        *reversed(beside_flange(top_setback, shape.d - shape.tf, into_web=-1)),
        Corner(station(top_setback), shape.d - shape.tf),
        Corner(station(top_setback + run), shape.d),
    ]
    _replace_web_end(end, upwards)
    beam.outlines[cuts.TOP] = [
        corner._replace(x=station(top_setback)) if abs(corner.x - station(0)) < EPSILON else corner
        for corner in beam.corners(cuts.TOP)
    ]
    bevel = Bevel(side=Side.HIGH, angle=angle, depth=tidy(shape.tf * INCH))
    beam.bevels[cuts.TOP, station(top_setback)] = bevel
    beam.bevels[cuts.BOTTOM, station(0)] = bevel
    end = replace(_on_either_side(structure, end), web_cut=shape.tf + height)
    connections.add_tab(tab_structure, end, is_slotted=True)


def _replace_web_end(end: BeamEnd, upwards: list[Corner]) -> None:
    """Put a path, which runs from the bottom to the top, in the place of the web's square end."""
    tip = cuts.station_from_end(end.beam, end.index, 0)
    ring = end.beam.corners("web")
    on_end = [index for index, corner in enumerate(ring) if abs(corner.x - tip) < EPSILON]
    # The outline runs anticlockwise: up the finish, and down the start, where the list begins and ends.
    if end.index == cuts.FINISH:
        ring[on_end[0] : on_end[1] + 1] = upwards
    else:
        ring[:] = [*ring[1:-1], *reversed(upwards)]


def _on_either_side(structure: Structure, end: BeamEnd) -> BeamEnd:
    return replace(end, side=structure.pick(LEFT, RIGHT))


def _is_bottom_coped(end: BeamEnd) -> bool:
    return cuts.coped_length(end.beam, cuts.BOTTOM, end.index) != 0


def _with_row_drop(structure: Structure, end: BeamEnd) -> Structure:
    """Return the structure, now and then with a lower first row, if the web has room for that."""
    if _is_bottom_coped(end) or not structure.chance(_ROW_DROP_CHANCE):
        return structure
    lowered = structure.with_standards(row_drop=structure.between(*_ROW_DROPS, step=0.25))
    last_row = connections.bolt_rows(lowered.standards, end)[-1]
    has_room = last_row + lowered.standards.edge_distance <= end.beam.shape.d - end.beam.shape.k
    return lowered if has_room else structure
