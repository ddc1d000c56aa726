"""The modelling family's modes of failure. The first letter of a code gives its cause."""

from steelenv.cad.modes import BUILD_ERROR, NOTHING_BUILT, WRONG_UNIT
from steelenv.contract.labels import Mode

CAUSES = {
    "P": "perception",
    "R": "dimensional reasoning",
    "C": "domain convention",
    "X": "cross-view reasoning",
    "F": "reference resolution",
    "E": "execution",
}

CONVENTIONS = ("C3", "C4", "C7")
"""No frozen modelling task states these, so models may well agree on them."""


def _mode(code: str, name: str, definition: str) -> Mode:
    cause = CAUSES[code[0]]
    return Mode(code=code, name=name, cause=cause, definition=definition, is_unstated=code in CONVENTIONS)


_IN_ORDER = (
    _mode("P1", "dimension_misread", "An overall length, a plate's width or an angle's leg is wrong."),
    _mode("P2", "thickness_misread", "A plate or an angle has the wrong thickness."),
    _mode("P3", "hole_diameter_misread", "A hole or a slot has the wrong size."),
    _mode("P4", "feature_not_seen", "A cut, an opening or a whole group of holes is missing."),
    _mode("P5", "dense_group_holes_dropped", "A group has only some of its holes."),
    _mode("P6", "hole_symbol_misread", "A slot is drilled round or turned, or a round hole is slotted."),
    _mode("P7", "hole_dimension_misread", "Some holes are out of place, in no way that R1 or R2 explains."),
    _mode("P8", "phantom_feature", "There is a cut or an opening that the piece does not have."),
    _mode("R1", "chained_dimension_error", "Past some point, every line of holes is out of place."),
    _mode("R2", "wrong_reference", "Holes are measured from the wrong end, edge or face."),
    _mode("R3", "skew_cut_misread", "A sloping edge has the wrong slope or place."),
    WRONG_UNIT,
    _mode("R5", "extra_holes", "There are holes that the piece does not have."),
    _mode("R6", "cut_geometry_wrong", "A cope or another square cut has the wrong size."),
    _mode("C1", "section_guessed", "A rolled section's sizes are not those of the catalogue."),
    _mode("C2", "bolt_size_for_hole", "Holes are 1/16 inch too small: the bolt's size, with no clearance."),
    _mode("C3", "cope_corner_square", "An inside corner that the shop cuts round is square."),
    _mode("C4", "cope_radius_wrong", "An inside corner is round, but not as the shop cuts it."),
    _mode("C5", "hand_mirrored", "The solid is the piece's mirror image."),
    _mode("C6", "nominal_depth_used", "A section is as deep as its name says, and not as it is rolled."),
    _mode("C7", "formed_plate_not_developed", "A bent plate is built formed, and not as its flat blank."),
    _mode("X1", "both_faces_drilled", "A hole of one flange or wall goes through the opposite one too."),
    _mode("X2", "cut_on_wrong_side", "The cuts are at the wrong end, or on the wrong side of the web."),
    _mode("X3", "wrong_face", "Holes are in the wrong flange, leg or wall."),
    _mode("X4", "cut_on_wrong_flange", "The cuts of the top and bottom flanges have changed places."),
    _mode("F1", "wrong_piece", "The solid is another mark on the sheet."),
    _mode("F2", "fittings_included", "Plates or angles that are attached to the piece are built with it."),
    _mode("F3", "piece_missing", "A list has no solid for one of its pieces."),
    _mode("F4", "superseded_revision", "The solid is the piece as a superseded issue shows it."),
    _mode("F5", "extra_piece", "A list has more solids than pieces."),
    _mode("E1", "blind_hole", "A hole does not come out of the far side."),
    _mode("E2", "loose_solids", "The result is several solids, unjoined or left over."),
    _mode("E3", "no_holes_submitted", "The solid has no holes at all."),
    BUILD_ERROR,
    _mode("E5", "invalid_solid", "The kernel finds the solid unsound, or it has a sealed cavity."),
    _mode("E6", "arc_reversed", "An arc bulges the wrong way."),
    NOTHING_BUILT,
)
MODES = {mode.code: mode for mode in _IN_ORDER}
