"""What the read-back is told of a pipe or a rod: which notes belong to which feature, and where it is drawn.

As in any legend, no length and no turn crosses from here.
"""

from dataclasses import dataclass

from steelenv.drawings.index import DetailIndex
from steelenv.drawings.round_index import RoundFeature
from steelenv.families.modelling.fairness.cuts import LEVEL
from steelenv.families.modelling.fairness.legend import Label, Legend, Station, label_of
from steelenv.families.modelling.fairness.paper import UnfairError


@dataclass(frozen=True, kw_only=True)
class RoundPoint:
    station: Station
    on_paper: complex
    on_axis: complex
    """The centre line is drawn here at the same station."""


@dataclass(frozen=True, kw_only=True)
class RoundLabels:
    """This is a `RoundFeature`, as the paper shows it."""

    kind: str
    points: tuple[RoundPoint, ...]
    notes: tuple[Label, ...]
    look: str
    right: complex
    """The view has its x this way on the paper."""
    is_at_start: bool


@dataclass(frozen=True, kw_only=True)
class RoundLegend:
    ends: tuple[Station, Station]
    features: tuple[RoundLabels, ...]


def round_legend(index: DetailIndex, legend: Legend) -> RoundLegend | None:
    """Return what a round piece's legend lacks, or None for any other piece."""
    if not index.piece.barrel:
        return None

    def station(x: float) -> Station:
        for span, dimension in zip(index.spans, legend.dimensions, strict=True):
            for value, name in zip(span.stations, dimension.stations, strict=True):
                if span.axis == "x" and abs(value - x) < LEVEL:
                    return name
        raise UnfairError(f"a cut or a hole of {index.piece.mark} has no dimension along it")

    def labels(feature: RoundFeature) -> RoundLabels:
        view = feature.view
        points = (
            RoundPoint(
                station=station(x), on_paper=view.on_sheet((x, y, z)), on_axis=view.on_sheet((x, 0, 0))
            )
            for x, y, z in feature.points
        )
        return RoundLabels(
            kind=feature.kind,
            points=tuple(points),
            notes=tuple(map(label_of, feature.notes)),
            look=view.projection,
            right=complex(view.placement.turn),
            is_at_start=feature.end is not None and feature.end < 0,
        )

    start, end = index.piece.ends
    return RoundLegend(ends=(station(start), station(end)), features=tuple(map(labels, index.round_features)))
