"""A shop leaves out only as much of a long piece as it must, and marks no break."""

from collections.abc import Sequence

from steelenv.drawings.paper import HORIZONTAL
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.lengths import shown_work_points
from steelenv.drawings.shortening import Shortening

# These are on the paper, in points. A view's length is drawn from its range.
_LYING_LENGTH = (660, 830)
_UPRIGHT_LENGTH = (410, 490)
_LEAST_MARGIN = 24
"""At least this much steel is kept on each side of a feature."""
_MARGIN_STEP = 0.93


def choose_shortening(draft: Draft, unbroken: Sequence[float]) -> Shortening:
    """Return the shortening that keeps the most steel and fits the paper. `unbroken` are stations to keep."""
    if len(draft.faces) == 1 and not draft.assembly.role:
        return Shortening(draft.scale)
    stations = [x for prism in draft.prisms for x in prism.caps[..., 0].ravel().round(2).tolist()]
    stations += [x for bore in draft.bores for x in (bore.rims[..., 0].min(), bore.rims[..., 0].max())]
    stations += [*unbroken, *(x for x, _, _ in shown_work_points(draft))]
    if site := draft.assembly.site:
        stations += [x for x, _, _ in site.floors]
    for fitting in draft.assembly.fittings:
        if fitting.work_point:
            stations.append(float(fitting.pose.place(fitting.work_point)[0]))

    longest = draft.rng.uniform(*(_LYING_LENGTH if draft.horizontal == HORIZONTAL else _UPRIGHT_LENGTH))
    margin = longest
    while True:
        shortening = Shortening.around(stations, draft.scale, margin / draft.scale, draft.habits.break_gap)
        drawn = shortening.to_paper(max(stations)) - shortening.to_paper(min(stations))
        if drawn <= longest or margin <= _LEAST_MARGIN:
            return shortening
        margin *= _MARGIN_STEP
