"""What an agent may declare. These words are in the prompt."""

from typing import NamedTuple

from steelenv.erection.bay import COLUMNS, ENDS, TABS


class Cause(NamedTuple):
    parts: tuple[str, ...]
    meaning: str


_BEAM = ("beam",)
CAUSES = {
    "short_beam": Cause(_BEAM, "the right piece was cut shorter than the drawing that it was made to"),
    "long_beam": Cause(_BEAM, "the same, but longer"),
    "old_revision": Cause(_BEAM, "it was made to an earlier revision, and so no longer fits"),
    "wrong_piece": Cause(_BEAM, "it is another piece"),
    "beam_turned": Cause(_BEAM, "it hangs end for end"),
    "holes_misplaced": Cause(ENDS, "its line of holes is off, along the beam or up or down"),
    "tab_misplaced": Cause((*TABS, "infill_tab"), "the tab, or its line of holes, is not where it is drawn"),
    "wrong_pitch": Cause(ENDS + TABS, "its holes are wrongly spaced"),
    "small_holes": Cause(ENDS + TABS, "its holes are too small"),
    "column_leaning": Cause(COLUMNS, "it is out of plumb, and would be at a mild temperature"),
    "anchors_misplaced": Cause(COLUMNS, "its base is off its grid line"),
    "base_off_level": Cause(COLUMNS, "its base is too high or too low"),
    "hot_steel": Cause(_BEAM, "the steel has grown in the sun"),
    "within_tolerance": Cause(("bay",), "nothing is out of tolerance, but small errors add up"),
}
