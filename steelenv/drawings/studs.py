"""This module locates and names the studs on a plate, which a plan would otherwise show much like holes."""

from collections import defaultdict
from collections.abc import Sequence

from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.fitting_groups import PlacedFitting
from steelenv.drawings.paper import DOWN, LEFT

_HEAD_IN_SHANKS = 1.6
"""A headed stud's head is about this many times as wide as its shank."""


def detail_studs(plate: DrawnFace, fittings: Sequence[PlacedFitting]) -> None:
    """Draw each stud's head, chain their centres from the plate's edges, and count those of each mark."""
    centres_by_mark = defaultdict(list)
    for fitting in fittings:
        if fitting.foot:
            centres_by_mark[fitting.mark].append(fitting.foot)
            radius = _HEAD_IN_SHANKS * fitting.piece.section.depth / 2 * plate.view.shortening.scale
            plate.view.circle(plate.view.to_paper(fitting.foot), radius)
    centres = [centre for alike in centres_by_mark.values() for centre in alike]
    if not centres:
        return

    # Of studs in one line the furthest is kept, so that its extension line runs through all.
    along = {centre[0]: centre for centre in sorted(centres, key=lambda centre: centre[1])}
    across = {centre[1]: centre for centre in sorted(centres)}
    edges = {q: plate.point(plate.start, q) for q in (plate.low, plate.high)}
    plate.annotator.add_chain("x", {**along, **plate.end_stations(DOWN)}, plate.start, DOWN, is_indexed=False)
    plate.annotator.add_chain("y", {**across, **edges}, plate.low, LEFT, is_indexed=False)
    for mark, alike in centres_by_mark.items():
        plate.annotator.add_note([f"{len(alike)} STUDS {mark}" if len(alike) > 1 else f"STUD {mark}"], alike)
