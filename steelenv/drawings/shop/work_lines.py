"""A gusset's holes are given as a shop gives them: on a line from a work point, with a bevel and a pitch."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from steelenv.drawings.fitting_groups import X
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.signs import draw_work_point
from steelenv.drawings.shop_slopes import produced_slope_options
from steelenv.drawings.shortening import split_at_gaps
from steelenv.steel.assembly import Floats, Vector, vector

_SAME_ROW = 5
"""Holes within this many millimetres along the line are one row. So near the line, they are on it."""


def add_work_lines(
    annotator: ShopAnnotator, work_point: Vector, centres: Sequence[Floats], across: int
) -> None:
    """Draw the work point, and a line through each brace's holes. `across` indexes the view's other axis."""
    draw_work_point(annotator.view, annotator.view.to_paper(work_point))
    # No two braces leave a work point in the same quadrant.
    braces = defaultdict(list)
    for centre in centres:
        offset = centre - work_point
        braces[offset[X] > 0, offset[across] > 0].append(complex(offset[X], offset[across]))
    for offsets in braces.values():
        _add_work_line(annotator, work_point, offsets, across)


def _add_work_line(annotator: ShopAnnotator, work_point: Vector, offsets: list[complex], across: int) -> None:
    direction = sum(offsets) / abs(sum(offsets))
    on_line = [offset / direction for offset in offsets]
    rows = [row[0] for row in split_at_gaps((hole.real for hole in on_line), _SAME_ROW)]
    reach = rows[-1] * direction
    last = np.array(work_point, float)
    last[[X, across]] += reach.real, reach.imag

    view = annotator.view
    origin, tip = view.to_paper(work_point), view.to_paper(last)
    view.line(origin, tip)
    if min(abs(reach.real), abs(reach.imag)) > _SAME_ROW:
        # A break may lie between the two points, so the slope is taken from the steel and not the paper.
        run = view.camera[:2, [X, across]] @ (reach.real, reach.imag) * view.shortening.scale
        view.add_clearest(
            produced_slope_options([(tip, complex(*run))], annotator.horizontal, annotator.style)
        )
    lines = [f"{annotator.length_words(rows[0])} FROM W.P"]
    if len(rows) > 1:
        lines.append(f"{len(rows) - 1} @ {annotator.length_words(rows[1] - rows[0])}")
    gauge = float(np.ptp([hole.imag for hole in on_line]))
    if gauge > _SAME_ROW:
        lines.append(f"2 LINES, {annotator.length_words(gauge)} APART")
    annotator.add_note(lines, [vector(last)])
