"""This module gives an assembly's rival lengths, its work points and its elevations."""

import math
from collections.abc import Sequence

from steelenv.drawings.bill import stock_description
from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.fitting_groups import X
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.annotator import FURTHEST_FROM_STEEL, ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.fitting_notes import FLUSH, is_end_fitting
from steelenv.drawings.shop_slopes import draw_slope
from steelenv.steel.assembly import Site, Vector, vector
from steelenv.steel.inches import INCH

_FOOT = 12 * INCH
_ELEVATION_CLEARANCE = 34
_SLOPE_LIFTS = range(8, 400, 9)
_SLOPE_LINE = 40
"""The line on which a member's slope is shown is this many points long."""
_FLATTEST_SLOPE = 1 / 32


def outer_faces(draft: Draft) -> tuple[float, float]:
    """Return the stations between which the assembly lies, with its clips and its end plates."""
    start, end = draft.piece.ends
    fittings = [fitting for fitting in draft.fittings if is_end_fitting(draft, fitting)]
    lows, highs = [float(each.low[X]) for each in fittings], [float(each.high[X]) for each in fittings]
    return min([start, *lows]), max([end, *highs])


def shown_work_points(draft: Draft) -> tuple[Vector, ...]:
    """Return the work points that the shop draws. Every shop draws those of a brace."""
    site = draft.assembly.site
    if site and (draft.habits.gives_setbacks or draft.assembly.role == "BRACE"):
        return site.work_points
    return ()


def add_overall_length(draft: Draft, front: DrawnFace, annotator: ShopAnnotator) -> None:
    """Dimension the outer faces. If they are not the steel's ends, its cut length is in the brackets."""
    first, last = outer_faces(draft)
    ends = front.end_stations(UP)
    anchors = [(x, *ends[end][1:]) for x, end in ((first, front.start), (last, front.end))]
    size = f"{stock_description(draft.piece)} x {annotator.length_words(draft.piece.length)}"
    has_rival = last - first - draft.piece.length >= FLUSH
    if not has_rival:
        (text,) = annotator.add_overall(anchors, [size])
    else:
        _, text, _ = annotator.add_overall(anchors, [f"{annotator.length_words(last - first)} (", size, ")"])
    draft.index.size = text
    is_remote = text.centre.imag - front.to_paper(front.start, front.edge_on(UP)).imag > FURTHEST_FROM_STEEL
    if not (has_rival and is_remote):
        annotator.index_span("x", draft.piece.ends, text)
    elif not draft.is_column:
        # No extension line leads from the steel to so remote a label. A column has its chain of lengths.
        annotator.add_chain("x", front.end_stations(DOWN), front.start, DOWN, is_overall=True)


def add_column_chain(draft: Draft, front: DrawnFace, annotator: ShopAnnotator) -> None:
    """Chain the base plate, the shaft and the cap plate."""
    ends = dict(front.end_stations(DOWN))
    for x in outer_faces(draft):
        if x not in ends:
            ends[x] = (x, *ends[front.start][1:])
    if len(ends) > 2:
        annotator.add_chain("x", ends, front.start, DOWN, is_overall=True)


def add_column_elevations(draft: Draft, site: Site, front: DrawnFace, annotator: ShopAnnotator) -> None:
    """Flag the underside of the base plate, each floor and the top. Stations start above the base plate."""
    first, last = outer_faces(draft)
    _, y, z = front.end_stations(UP)[front.start]
    floors = [x for x, _, _ in site.floors if first + _FOOT < x < last + FLUSH]
    stations = [first, *floors]
    if not floors or last - floors[-1] > _FOOT:
        stations.append(last)
    for x in stations:
        carried = [each for each in site.carried if abs(each.point[X] - x) < FLUSH]
        tag = ""
        if carried and draft.habits.titles_views:
            deepest = max(carried, key=lambda each: each.depth)
            tag = f"{deepest.section} ({draft.style.units.size(deepest.depth)})"
        words = _elevation_words(annotator, site.elevation((x, 0, 0)))
        annotator.add_stub("x", (x, y, z), words, UP, _ELEVATION_CLEARANCE, RIGHT, tag)


def add_work_points(draft: Draft, site: Site, front: DrawnFace, annotator: ShopAnnotator) -> None:
    """Dimension between the work points, and from each to the steel, with an elevation at each."""
    points = shown_work_points(draft)
    if not points:
        return
    ends = front.end_stations(UP)
    holes = sorted(draft.model.bores, key=lambda bore: bore.station)
    for point, end, way in zip(points, (front.start, front.end), (LEFT, RIGHT), strict=True):
        tags = ""
        if draft.assembly.role == "BRACE" or site.slope:
            signs.draw_work_point(annotator.view, annotator.view.to_paper(point))
            tags = "W.P"
        if draft.assembly.role == "BRACE" and holes:
            hole = vector(holes[0 if way == LEFT else -1].centre)
            annotator.add_chain("x", {point[X]: point, hole[X]: hole}, point[X], UP, is_indexed=False)
        else:
            _add_setback(annotator, ends[end], (point[X] - end) * way, way)
        if tags or way == LEFT:
            words = _elevation_words(annotator, site.elevation(point))
            annotator.add_stub("x", point, words, DOWN, _ELEVATION_CLEARANCE, way, tags)
    _add_slope(draft, site, annotator)


def add_work_point_length(draft: Draft, annotator: ShopAnnotator) -> None:
    points: Sequence[Vector] = shown_work_points(draft)
    if points:
        length = annotator.length_words(points[1][X] - points[0][X])
        annotator.add_overall(points, [length if draft.habits.gives_setbacks else f"{length} (W.P TO W.P)"])


def _add_setback(annotator: ShopAnnotator, corner: Vector, setback: float, way: int) -> None:
    """Write how far the steel stops short of its work point, as a negative figure in brackets."""
    sign = "-" if setback > 0 else "+"
    annotator.add_stub(
        "x", corner, f"({sign}{annotator.length_words(setback)})", UP, _ELEVATION_CLEARANCE, way
    )


def _add_slope(draft: Draft, site: Site, annotator: ShopAnnotator) -> None:
    """Show how the member rises in the building, since it is drawn level."""
    if not _FLATTEST_SLOPE < abs(site.slope) < math.inf:
        return
    view = annotator.view
    middle = complex((view.steel_box.left + view.steel_box.right) / 2, view.steel_box.top + _SLOPE_LINE / 2)
    rise = complex(12, site.slope)
    half = rise / abs(rise) * _SLOPE_LINE / 2
    apexes = (middle - half + 1j * lift for lift in _SLOPE_LIFTS)
    view.add_clearest(draw_slope(apex, rise, annotator.horizontal, draft.style) for apex in apexes)


def _elevation_words(annotator: ShopAnnotator, elevation: float) -> str:
    style = annotator.style
    words = annotator.length_words(elevation)
    if style.units.steps(abs(elevation)) < style.units.steps(_FOOT):
        words = ("0'-" if style.foot_marks else "0-") + words
    sign = "-" if elevation < -FLUSH else ""
    return f"EL{sign}{words}" if style.foot_marks else f"EL. {sign}{words}"
