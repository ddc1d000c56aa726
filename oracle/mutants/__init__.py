"""A mutant is a wrong answer that the verifier must catch.

To add one, write a function under `@mutant` in the topic that suits it, and run `pytest -k ITS_NAME`:

    @mutant("hole_diameters", mode="P6")
    def slot_drilled_round(piece: Piece, limits: Limits) -> EditedPieces:
        yield each_hole(piece, lambda _, hole: replace(hole, travel=0, angle=0))

Nothing else has to change. docs/mutants.md says more.
"""

from steelenv.oracle.mutants.registry import MUTANTS

# Importing a topic registers its mutants, so this is also their order. A new topic needs a line here.
from steelenv.oracle.mutants import (  # isort: skip
    gates,  # no solid, an unsound one, blind holes, or no holes
    sizes,  # a misread length, thickness or section
    holes,  # holes that are missing, extra, misplaced or of the wrong size
    cuts,  # wrong copes, notches, bevels and hands
    surfaces,  # pockets, bosses and slits in open steel
    corners,  # faults by a root, a toe or an edge, where the limits are looser
    mouths,  # flares and films at the mouth of a hole
    near_limits,  # each measure just past its limit
    rounds,  # the forms that those take on a pipe or a rod
)

__all__ = [
    "MUTANTS",
    "corners",
    "cuts",
    "gates",
    "holes",
    "mouths",
    "near_limits",
    "rounds",
    "sizes",
    "surfaces",
]
