"""A plate that is welded to in the field has a patch left uncoated. It is hatched, and is no pocket."""

import shapely

from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.figure import Pen
from steelenv.drawings.hidden_lines import line_strings
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.paper import DOWN, RIGHT, Box
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.notes import NoteLine, draw_lines
from steelenv.steel.assembly import Finish
from steelenv.steel.inches import INCH

_MARGINS = (2.25 * INCH, 2.5 * INCH, 2.75 * INCH)
"""The patch stops one of these distances short of each edge, so it lies inside the studs or the holes."""
_LEAST_PATCH = 2 * INCH
_HATCH_PITCH = 7
"""The hatching's lines are this many points apart, along the plate."""


def add_masked_patch(draft: Draft, face: DrawnFace, annotator: ShopAnnotator) -> None:
    """Hatch, dimension and note the patch, if the assembly is a coated embed with room for one."""
    if draft.assembly.role != "EMBED" or draft.assembly.finish is Finish.BARE:
        return
    margin = draft.rng.choice(_MARGINS)
    patch = Box(face.start, face.low, face.end, face.high).grown(-margin)
    if min(patch.width, patch.height) < _LEAST_PATCH:
        return
    on_paper = Box.around(face.to_paper(patch.left, patch.bottom), face.to_paper(patch.right, patch.top))
    view = annotator.view
    view.rectangle(*on_paper.corners)
    pen = Pen.FINE if draft.habits.has_even_pens else Pen.THIN
    for x in range(round(on_paper.left), round(on_paper.right + on_paper.height), _HATCH_PITCH):
        diagonal = shapely.LineString([(x, on_paper.bottom), (x - on_paper.height, on_paper.top)])
        for line in line_strings(shapely.clip_by_rect(diagonal, *on_paper)):
            view.line(*(complex(*point) for point in line.coords), pen=pen)

    along = {x: face.point(x, patch.bottom) for x in (face.start, patch.left, patch.right)}
    annotator.add_chain("x", along, face.start, DOWN, is_indexed=False)
    across = {q: face.point(patch.right, q) for q in (patch.bottom, patch.top, face.high)}
    annotator.add_chain(face.slab.across, across, face.high, RIGHT, is_indexed=False)
    # The studs are on the side in view, so the field weld is on the other.
    side = draft.style.side_label(is_near=False, is_far=True)
    frame: NoteFrame = "box" if draft.style.frames_call_outs else "none"
    block = draw_lines([NoteLine(f"MASK {side}", frame)], draft.style)
    annotator.add_block(block, [face.point((patch.left + patch.right) / 2, patch.bottom)], way=-1 - 1j)
