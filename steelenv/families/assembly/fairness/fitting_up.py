"""Puts a shop assembly together from its finished PDF and its pieces.

Every distance is read from the labels. Which way a fitting faces, and which face of the main piece it bears
on, is what fits the drawn lines best.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from steelenv.drawings.fitting_groups import X, Y, Z
from steelenv.drawings.fitting_places import (
    Datum,
    Feature,
    datum_level,
    feature_points,
    overlaps,
    root_points,
    seats,
    slab_box,
    web_centre,
)
from steelenv.drawings.fitting_sections import CENTRED
from steelenv.drawings.lettering import Text
from steelenv.drawings.prisms import PrismModel, prism_model
from steelenv.drawings.setting_out import OPPOSITE_FACE, TIGHT, FittingDimension, FittingIndex
from steelenv.drawings.sheets import DrawingSheet
from steelenv.drawings.views import DrawingView
from steelenv.families.modelling.fairness.check import grade_reading
from steelenv.families.modelling.fairness.legend import legend
from steelenv.families.modelling.fairness.paper import Paper, UnfairError, millimetres
from steelenv.families.modelling.fairness.read_back import Reader
from steelenv.jobs.likeness import quarter_turns
from steelenv.sandbox.client import Sandbox
from steelenv.steel.assembly import Floats, Pose, vector
from steelenv.steel.piece import Piece

_EDGE_SHARES = (0.25, 0.5, 0.75)
"""An edge is sought at these shares of its length, to outweigh its corners, which a fillet may hide."""
_ROUNDING = 0.85
"""A figure in sixteenths may leave a point just under this many millimetres from its drawn line."""
_MARK = r"[a-z]+\d+"


class _Place(NamedTuple):
    """Along some axis, a fitting has a face or a hole at this level. With no feature, its middle is there."""

    level: float
    feature: Feature | None


def fit_up(
    document: bytes,
    sheet: DrawingSheet,
    locations: Sequence[FittingIndex],
    pieces: Mapping[str, Piece],
    sandbox: Sandbox,
) -> Iterator[tuple[str, Pose]]:
    """Each fitting's mark, and its pose in the main piece's frame. `pieces` are by mark."""
    (index,), paper = sheet.indexes.values(), Paper(document)
    reader = Reader(paper, legend(index, sheet.usual_hole))
    if not grade_reading(reader.reading(), index.piece, sandbox).solved:
        raise UnfairError(f"the sheet does not show which way {index.piece.mark} lies")
    long_views = [view for view in index.views if view.projection != "section"]
    for location in locations:
        if location.section is None:
            raise UnfairError("a fitting is in no section")
        name, *remarks = (_read(paper, text) for text in location.note)
        mark = name.split()[0]
        if mark not in pieces:
            raise UnfairError(f"there is no file for {mark}")
        places = [_places(paper, location, index.piece, axis, mark, remarks) for axis in (X, Y, Z)]
        poses = _poses(pieces[mark], places, _skew(paper, location.skew), web_centre(index.piece.section))
        clear = (pose for pose in poses if not _cuts_into(index.piece, pieces[mark], pose))
        yield mark, _best_drawn(paper, [location.section, *long_views], pieces[mark], clear)


def _read(paper: Paper, text: Text) -> str:
    return paper.words(text.box, text.direction)


def _places(
    paper: Paper, location: FittingIndex, main: Piece, axis: int, mark: str, remarks: Sequence[str]
) -> list[_Place]:
    """Return every place along one axis that the labels allow."""
    if axis in location.dimensions:
        return [_dimensioned_place(paper, location.dimensions[axis], main, axis, mark)]
    bearing = [_Place(*seat) for seat in seats(main, axis)]
    for feature, words in TIGHT.items():
        if axis == Z and words in remarks:
            return [place for place in bearing if place.feature is feature]
    centre = datum_level(main, axis, Datum.CENTRE)
    bearing = [place for place in bearing if (place.level > centre) == location.is_past_middle[axis]]
    if axis != X and CENTRED in remarks:
        return [_Place(centre, None), *bearing]
    return bearing


def _dimensioned_place(
    paper: Paper, dimension: FittingDimension, main: Piece, axis: int, mark: str
) -> _Place:
    words = _read(paper, dimension.text)
    # An overhang's tag is in brackets before its figure, and a running dimension's comes after it.
    found = re.fullmatch(rf"(?:\((.*)\) ?)?([^a-z]+?) ?({_MARK}.*)?", words)
    if not found:
        raise UnfairError(f"{words!r} locates no fitting")
    before, figure, after = found.groups()
    if (before or after) and mark not in re.findall(_MARK, before or after):
        raise UnfairError(f"{words!r} does not name {mark}")

    view, (datum, feature) = dimension.view, dimension.measure
    if after:
        feature = Feature.HIGH_FACE if after.endswith(OPPOSITE_FACE) else Feature.LOW_FACE
    start, end = map(view.on_sheet, dimension.ends)
    step = view.on_sheet(np.add(dimension.ends[0], np.eye(3)[axis])) - start
    along = step / abs(step)
    if not all(paper.has_line(point, along, complex(*dimension.text.box[:2])) for point in (start, end)):
        raise UnfairError(f"the dimension {words} has no extension line")
    length = 0 if figure == "RD" else math.copysign(millimetres(figure), ((end - start) / along).real)
    return _Place(datum_level(main, axis, datum) + length, feature)


def _skew(paper: Paper, figures: Sequence[Text]) -> float:
    """Return the angle that a slope's triangle gives, or 0 if there is none."""
    if not figures:
        return 0
    rise, run = sorted(millimetres(_read(paper, text)) for text in figures)
    return math.atan(rise / run)


def _poses(piece: Piece, places: Sequence[Sequence[_Place]], skew: float, web: float) -> Iterator[Pose]:
    """Yield every pose that the labels allow, but only one of any that look alike."""
    seen = set()
    for turn, swing in product(quarter_turns(), {skew, -skew}):
        cos, sin = math.cos(swing), math.sin(swing)
        x, _, z = turn @ [(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)]
        turned = Pose(x=vector(x), z=vector(z))
        model = prism_model(piece, turned)
        landmarks = _landmarks(model)
        form = frozenset(map(tuple, (landmarks - landmarks.min(axis=0)).round(1).tolist()))
        if form in seen:
            continue
        seen.add(form)
        shifts = [list(_shifts(model, axis, places[axis])) for axis in (X, Y, Z)]
        for origin in product(*shifts):
            pose = Pose(vector(origin), turned.x, turned.z)
            yield _with_root_at(piece, pose, places[X][0], web) if skew else pose


def _shifts(model: PrismModel, axis: int, places: Sequence[_Place]) -> Iterator[float]:
    """Yield how far the model must move along the axis to each place. Turned wrongly, it may show no hole."""
    for level, feature in places:
        if feature is None:
            yield level - (model.points[:, axis].min() + model.points[:, axis].max()) / 2
        elif len(points := feature_points(model, axis, feature)):
            yield level - points[0, axis]


def _with_root_at(piece: Piece, pose: Pose, place: _Place, web: float) -> Pose:
    """Slide a skewed plate along the member, since its station is that of its face at the web."""
    xs = root_points(prism_model(piece, pose), web)[:, X]
    slide = place.level - (xs.max() if place.feature is Feature.HIGH_FACE else xs.min())
    return pose.within(Pose((float(slide), 0, 0)))


def _cuts_into(main: Piece, piece: Piece, pose: Pose) -> bool:
    """Return whether a fitting's box takes in some of the main piece's stock, as no right one does."""
    points = prism_model(piece, pose).points
    boxes = (slab_box(main, slab) for slab in main.section.slabs)
    return any((overlaps(box, points.min(axis=0), points.max(axis=0)) > _ROUNDING).all() for box in boxes)


def _landmarks(model: PrismModel) -> Floats:
    return np.vstack([model.points, *(bore.rims.mean(axis=1) for bore in model.bores)])


def _best_drawn(paper: Paper, views: Sequence[DrawingView], piece: Piece, poses: Iterable[Pose]) -> Pose:
    body = prism_model(piece, Pose())
    landmarks = _landmarks(body)
    edges = [
        prism.caps + share * (np.roll(prism.caps, 1, axis=1) - prism.caps)
        for prism, share in product(body.prisms, _EDGE_SHARES)
    ]
    rims = np.vstack(
        [body.points, *(each.reshape(-1, 3) for each in (*edges, *(b.rims for b in body.bores)))]
    )

    def drawn(pose: Pose) -> int:
        """How many of its points are on a line, to within a rounding. Its section hides the fewest."""
        section, *others = (
            paper.on_lines([*map(view.on_sheet, pose.place(rims))], _ROUNDING * view.shortening.scale).sum()
            for view in views
        )
        return int(3 * section + sum(others))

    scores = {pose: drawn(pose) for pose in poses}
    if not scores:
        raise UnfairError(f"the labels leave no place for {piece.mark}")
    best, *tied = (pose for pose, score in scores.items() if score == max(scores.values()))
    for other in tied:
        gaps = np.linalg.norm(best.place(landmarks)[:, None] - other.place(landmarks), axis=2)
        if gaps.min(axis=1).max() > 1:
            raise UnfairError(f"the views do not show which way {piece.mark} faces")
    return best
