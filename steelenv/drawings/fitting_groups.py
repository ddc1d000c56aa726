"""This module places an assembly's fittings, and groups them into the clusters that each section shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelenv.drawings.barrels import foot
from steelenv.drawings.prisms import PrismModel, prism_model
from steelenv.steel.assembly import Fitting, Floats, Landing, Pose, Vector
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

X, Y, Z = range(3)
"""These index a point's coordinates. In the main piece's frame, x runs along it and z is up."""

LONG_FITTING = 40 * INCH
"""An angle or a bent plate that is longer than this is an edge member, which a break may go through."""

_CLUSTER_GAP = 2 * INCH
"""Fittings that are no further apart than this along the member are shown in one section."""
_CUT_PAST_CLUSTER = 1.5 * INCH
"""This is less than the gap, so that a section never cuts the next cluster."""
_CUT_INTO_LONG_FITTING = 2 * INCH
_OFF_BOUNDARY = 0.0137
"""This arbitrary length keeps fractions of an inch off the boundary between two roundings."""


@dataclass(frozen=True, eq=False)
class PlacedFitting:
    """A placed fitting is a fitting with its model and its bounding box, in the main piece's frame."""

    piece: Piece
    pose: Pose
    weld: float
    model: PrismModel
    low: Floats
    high: Floats
    landing: Landing | None
    foot: Vector | None
    """A round fitting, such as a stud, is located by this point of its axis, where it is welded on."""

    @classmethod
    def of(cls, fitting: Fitting, main: Piece) -> "PlacedFitting":
        model = prism_model(fitting.piece, fitting.pose)
        points = model.points
        return cls(
            piece=fitting.piece,
            pose=fitting.pose,
            weld=fitting.weld,
            model=model,
            low=points.min(axis=0),
            high=points.max(axis=0),
            landing=fitting.placed_landing,
            foot=foot(fitting.piece, fitting.pose, main) if fitting.piece.barrel else None,
        )

    @property
    def mark(self) -> str:
        return self.piece.mark

    @property
    def is_long(self) -> bool:
        """Return whether it is an edge plate or angle. A gusset may be as long, but is drawn whole."""
        piece = self.piece
        return piece.length > LONG_FITTING and (piece.kind is Kind.ANGLE or bool(piece.bends))


@dataclass(frozen=True)
class SectionCut:
    """A section cut looks back, towards the member's left end, at one cluster of fittings."""

    fittings: tuple[PlacedFitting, ...]
    start: float
    """The x at which the cluster starts."""
    stations: tuple[float, ...]
    """The x at which the section is cut, and then each other x where it would look the same."""
    repeats: tuple[tuple[PlacedFitting, ...], ...] = ()
    """The cluster at each of those other stations."""

    @property
    def alike(self) -> list[tuple[PlacedFitting, ...]]:
        """Return each fitting of the cluster, followed by those that it stands for at the other stations."""
        clusters = (sorted(cluster, key=_look_in_section) for cluster in (self.fittings, *self.repeats))
        return list(zip(*clusters, strict=True))

    @property
    def one_of_each_mark(self) -> list[PlacedFitting]:
        firsts: dict[str, PlacedFitting] = {}
        for fitting in self.fittings:
            firsts.setdefault(fitting.mark, fitting)
        return list(firsts.values())


def cut_each_cluster(fittings: Sequence[PlacedFitting]) -> list[SectionCut]:
    """Return a cut for each cluster of fittings that overlap along the member. A long one stands alone."""
    left_to_right = sorted(fittings, key=lambda fitting: fitting.low[X])
    clusters: list[list[PlacedFitting]] = []
    for fitting in left_to_right:
        if fitting.is_long:
            continue
        if not clusters or fitting.low[X] > _end_of(clusters[-1]) + _CLUSTER_GAP:
            clusters.append([])
        clusters[-1].append(fitting)
    clusters += [[fitting] for fitting in left_to_right if fitting.is_long]
    return [_cut_through(cluster) for cluster in clusters]


def merge_alike(cuts: Sequence[SectionCut]) -> list[SectionCut]:
    """Return one cut for all those that show the same marks in the same places."""
    alike = defaultdict(list)
    for cut in cuts:
        alike[tuple(sorted(map(_look_in_section, cut.fittings)))].append(cut)
    return [
        replace(
            first,
            stations=tuple(cut.stations[0] for cut in (first, *others)),
            repeats=tuple(cut.fittings for cut in others),
        )
        for first, *others in alike.values()
    ]


def _look_in_section(fitting: PlacedFitting) -> tuple[str, tuple[tuple[float, ...], ...]]:
    """Return its mark, and the y and z of its corners and holes to a tenth of a millimetre."""
    points = np.vstack([fitting.model.points, *(bore.centre for bore in fitting.model.bores)])
    places = (points[:, [Y, Z]] + _OFF_BOUNDARY).round(1)
    return fitting.mark, tuple(sorted(set(map(tuple, places.tolist()))))


def _end_of(cluster: list[PlacedFitting]) -> float:
    return float(max(fitting.high[X] for fitting in cluster))


def _cut_through(cluster: list[PlacedFitting]) -> SectionCut:
    first = cluster[0]
    start = float(first.low[X])
    station = start + _CUT_INTO_LONG_FITTING if first.is_long else _end_of(cluster) + _CUT_PAST_CLUSTER
    return SectionCut(fittings=tuple(cluster), start=start, stations=(station,))
