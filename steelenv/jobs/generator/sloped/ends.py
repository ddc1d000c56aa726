"""Details more kinds of connection for a level beam. Each is a `Connect`, as those in `connections` are."""

from dataclasses import replace

from steelenv.jobs.generator import connections, cuts
from steelenv.jobs.generator.bolts import short_slot
from steelenv.jobs.generator.bracing import TUBE_SLOT_CLEARANCE
from steelenv.jobs.generator.connections import CUT_CLEARANCE, LEFT, PLATE_EDGE, RIGHT, BeamEnd
from steelenv.jobs.generator.parts import HoleSize, Z, rectangle
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import vector
from steelenv.steel.inches import round_up
from steelenv.steel.section import Kind

# These odds are chosen for variety.
SLOTTED_CHANCE = 0.5
_ROW_DROP_CHANCE = 0.2

# These are typical shop values, in inches.
FILL_THICKNESSES = (3 / 16, 1 / 4, 5 / 16, 3 / 8)
_ROW_DROPS = (0.25, 1.25)
_FLUSH_CUT_PAST_COPE = (0.75, 1.5)
"""The least leaves some straight edge beside the rounded corner."""
_THROUGH_PLATE_TAIL = 0.5
"""A through plate stands this far out of the column's far wall, for its weld."""


def varied_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a shear tab on either side of the web, with its holes now and then lower than usual."""
    is_slotted = not end.slope and structure.chance(SLOTTED_CHANCE)
    connections.add_tab(_with_row_drop(structure, end), on_either_side(structure, end), is_slotted=is_slotted)


def filled_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a slotted tab, and a loose fill plate on each side of the web."""
    fill = structure.pick(*FILL_THICKNESSES)
    connections.add_tab(
        _with_row_drop(structure, end), on_either_side(structure, end), is_slotted=True, fill=fill
    )


def flush_cut_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a tab of the girder's full depth that stands out past its flanges, or else a plain tab.

    To pass it, half of each of the beam's flanges is cut flush with the web, further back than the cope.
    """
    beam = end.beam
    if beam.kind is not Kind.BEAM or _is_bottom_coped(end):
        varied_tab(structure, end)
        return
    structure, end = _with_row_drop(structure, end), on_either_side(structure, end)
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
    end = on_either_side(structure, end)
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


def on_either_side(structure: Structure, end: BeamEnd) -> BeamEnd:
    """Return the end with its tab on a side of the web that is chosen at random."""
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
