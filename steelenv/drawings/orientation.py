"""Orientation marks tell the fitter and the erector which face is which. They only look like holes."""

from collections.abc import Sequence

from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.paper import RIGHT
from steelenv.drawings.symbols import connecting_side_options, top_mark_options
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Floats, Landing

# The top's mark is tried at these distances, in points, to the left of the first break.
_TOP_MARK_SETBACKS = (24, 12, 36)
_TOP_MARK_LIFT = 2.9
"""This is just over the mark's radius, so that it rests on the flange."""

CROSS_REACH = 14
"""The circled X stands so many points from the face, and its arrow just reaches it."""
_CROSS_SLIDES = (0, 5, -5, 10, -10)
"""It is tried at these distances, in points, along the face from the middle of the bolts."""
_HOLE_CLEARANCE = 12
"""It keeps so many points from every hole if it can, since there it could be taken for one."""


def add_top_mark(web: DrawnFace) -> None:
    """Put a circled triangle on the top flange."""
    _, first_break = web.view.shortening.kept[0]
    top = web.to_paper(min(first_break, web.piece.length / 2), web.high)
    centres = [top + complex(-setback, _TOP_MARK_LIFT) for setback in _TOP_MARK_SETBACKS]
    web.view.add_clearest(top_mark_options(centres))


def add_landing_mark(view: DrawingView, landing: Landing, holes: Sequence[Floats]) -> None:
    """Point a circled X at the face on which the next member lands. The view must see that face on edge."""
    right, up, _ = view.camera @ landing.normal
    outwards = complex(round(right)) if abs(right) > abs(up) else 1j * round(up)
    middle = view.to_paper(landing.point) + CROSS_REACH * outwards
    centres = [middle + 1j * slide * outwards for slide in _CROSS_SLIDES]
    on_paper = [view.to_paper(hole) for hole in holes]
    clear = [centre for centre in centres if all(abs(centre - hole) > _HOLE_CLEARANCE for hole in on_paper)]
    # The symbol is drawn for a face that looks to the right, and then turned.
    view.add_clearest(
        figure.move(centre, outwards / RIGHT)
        for centre in clear or centres
        for figure in connecting_side_options([0j])
    )
