"""What the read-back is told: which label belongs to which feature, and where on the paper each is drawn.

No length crosses from here. A station is a name: a number in the order met, or a face of the section.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from steelenv.drawings.index import CallOut, DetailIndex, DimensionSpan
from steelenv.drawings.lettering import Text
from steelenv.drawings.mitres import Mitre, mitres_of, twins_of
from steelenv.drawings.outlines import DrawnCorner, drawn_corners, is_cope_radius
from steelenv.drawings.paper import Box
from steelenv.drawings.prisms import FlatFace, flat_faces
from steelenv.drawings.views import DrawingView
from steelenv.families.modelling.fairness.cuts import LEVEL, Spot, cuts_of
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.steel.contour import Contour, Edge
from steelenv.steel.piece import Element
from steelenv.steel.section import Kind, Section, Slab

Station = tuple[str, str | int]
"""A station is an axis, and the name of a place along it."""
CornerKind = Literal["sharp", "cope", "fillet", "full"]
"""A cope's radius is not printed, and a fillet's is. A `full` corner is half of the round end of a notch."""


@dataclass(frozen=True)
class Label:
    box: Box
    direction: complex


@dataclass(frozen=True)
class Frame:
    """A frame is a view: its place among the views, its kind, which way its right is, and its scale."""

    number: int
    look: str
    right: complex
    scale: float


@dataclass(frozen=True, kw_only=True)
class Dimension:
    axis: str
    stations: tuple[Station, ...]
    ends: tuple[complex, complex]
    label: Label
    frame: Frame
    centre: Station | None


class HolePlace(NamedTuple):
    x: Station
    q: Station
    on_paper: complex


@dataclass(frozen=True, kw_only=True)
class Holes:
    places: tuple[HolePlace, ...]
    size: Label
    frame: Frame
    gauge: Label | None
    remarks: tuple[Label, ...] = ()
    serves_two_walls: bool = False
    """Whether a tube's opposite wall takes its holes from this call-out too, which its remarks must allow."""


@dataclass(frozen=True, kw_only=True)
class BevelLabel:
    lines: tuple[Label, ...]
    tip: complex
    """Its leader ends at this point of the paper."""


@dataclass(frozen=True, kw_only=True)
class ArcLabel:
    """An arc's note gives its radius, and its view's points show which way the arc bulges."""

    radius: Label
    frame: Frame
    on_paper: tuple[complex, complex, complex]
    """These are its start, its middle and its end."""


@dataclass(frozen=True, kw_only=True)
class EdgeLabels:
    """These labels say more of an edge than where its ends are."""

    is_curved: bool = False
    arc: ArcLabel | None = None
    bevels: tuple[BevelLabel, ...] = ()


class FaceCorner(NamedTuple):
    x: Station
    q: Station
    kind: CornerKind
    arc: EdgeLabels | None = None
    """The labels of the arc that rounds it."""
    leaving: EdgeLabels | None = None
    """The labels of the edge that runs on to the next corner."""


@dataclass(frozen=True, kw_only=True)
class Face:
    name: str
    corners: tuple[FaceCorner, ...]
    holes: tuple[Holes, ...]
    full_radius: Label | None
    openings: tuple[tuple[FaceCorner, ...], ...] = ()
    mitres: tuple[Mitre, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Cut:
    """This is the length or the depth of one cut."""

    face: str
    station: Station
    points: tuple[tuple[Frame, complex], ...]
    """Each view that shows it, with a corner of it on the paper."""


class Edges(NamedTuple):
    """One view draws the section's low and high edges along an axis at these points."""

    axis: str
    frame: Frame
    low: complex
    high: complex


@dataclass(frozen=True, kw_only=True)
class Legend:
    size: Label
    faces: tuple[Face, ...]
    cuts: tuple[Cut, ...]
    dimensions: tuple[Dimension, ...]
    edges: tuple[Edges, ...]
    legs: tuple[Station, ...]
    """For a bent plate, the stations of its heel and of its second leg's toe."""


def section_stations(section: Section) -> dict[Station, float]:
    """Return every level that the section's own sizes fix, by name."""
    if section.kind is Kind.PLATE:
        return {("y", "edge"): 0, ("z", "edge"): 0}
    found: dict[Station, float] = {}
    for slab in section.slabs:
        found[slab.normal, f"{slab.name} low"] = slab.low
        found[slab.normal, f"{slab.name} high"] = slab.high
        found[slab.across, f"{slab.name} from"] = slab.span[0]
        found[slab.across, f"{slab.name} to"] = slab.span[1]
        found[slab.across, f"{slab.name} centre"] = sum(slab.span) / 2
    return found


def legend(index: DetailIndex, usual_hole: Text) -> Legend:
    """Return the legend of one detail. `usual_hole` is the sheet's note of the size of its holes."""
    return _LegendMaker(index, usual_hole).legend()


class _LegendMaker:
    """It keeps the value of each station that it has named, and hands on only the names."""

    def __init__(self, index: DetailIndex, usual_hole: Text) -> None:
        self.index = index
        self.usual_hole = usual_hole
        self.piece = index.piece
        self.faces = [] if self.piece.barrel else flat_faces(self.piece)
        self.slabs = {slab.name: slab for slab, _ in self.faces}
        self.twins = twins_of(self.faces)
        self.named: dict[Station, float] = {("x", "start"): self.piece.ends[0]}
        self.named |= section_stations(self.piece.section)
        self.view_numbers = {id(view): number for number, view in enumerate(index.views)}

    def legend(self) -> Legend:
        if self.index.size is None:
            raise UnfairError(f"no label gives the section of {self.piece.mark}")
        formed = self.slabs.values() if self.piece.bends else ()
        return Legend(
            size=label_of(self.index.size),
            faces=tuple(self._face(slab, element) for slab, element in self.faces),
            cuts=tuple(self._cut(axis, spots) for axis, spots in cuts_of(self.faces, self.piece.ends)),
            dimensions=tuple(self._dimension(span) for span in self.index.spans),
            edges=tuple(self._edges()),
            legs=tuple(self._station(slab.across, slab.span[1]) for slab in formed),
        )

    def _station(self, axis: str, value: float) -> Station:
        for station, level in self.named.items():
            if station[0] == axis and abs(level - value) < LEVEL:
                return station
        station = (axis, len(self.named))
        self.named[station] = value
        return station

    def _frame(self, view: DrawingView) -> Frame:
        return Frame(
            number=self.view_numbers[id(view)],
            look=view.projection,
            right=complex(view.placement.turn),
            scale=view.shortening.scale,
        )

    def _face(self, slab: Slab, element: Element) -> Face:
        drawn = self.slabs[self.twins.get(slab.name, slab.name)]
        call_outs = [call_out for call_out in self.index.call_outs if call_out.element == drawn.name]
        full_radius = self.index.full_radii.get(drawn.name)
        return Face(
            name=slab.name,
            corners=self._corners(element.outline, drawn),
            holes=tuple(self._holes(call_out, drawn, element) for call_out in call_outs),
            full_radius=label_of(full_radius) if full_radius else None,
            openings=tuple(self._corners(opening, drawn) for opening in element.openings),
            mitres=tuple(mitres_of(FlatFace(slab, element), self.faces)),
        )

    def _corners(self, contour: Contour, drawn: Slab) -> tuple[FaceCorner, ...]:
        return tuple(
            FaceCorner(
                x=self._station("x", corner.x),
                q=self._station(drawn.across, corner.q),
                kind=self._kind_of(corner, drawn),
                arc=self._edge_labels(corner.arc, drawn),
                leaving=self._edge_labels(corner.leaving, drawn),
            )
            for corner in drawn_corners(contour)
        )

    def _kind_of(self, corner: DrawnCorner, drawn: Slab) -> CornerKind:
        is_printed = (drawn.name, corner.arc) in self.index.radii
        if corner.rounding == "fillet" and is_cope_radius(corner.radius) and not is_printed:
            return "cope"
        return corner.rounding

    def _edge_labels(self, edge: Edge | None, drawn: Slab) -> EdgeLabels | None:
        if edge is None:
            return None
        bevels = tuple(
            BevelLabel(lines=tuple(map(label_of, note.lines)), tip=note.view.on_sheet(note.tip))
            for note in self.index.bevels
            if note.element == drawn.name and edge in note.edges
        )
        if not edge.radius and not bevels:
            return None
        return EdgeLabels(is_curved=bool(edge.radius), arc=self._arc_label(edge, drawn), bevels=bevels)

    def _arc_label(self, edge: Edge, drawn: Slab) -> ArcLabel | None:
        note = self.index.radii.get((drawn.name, edge))
        if note is None:
            return None
        start, middle, end = (
            note.view.on_sheet(drawn.point(point.real, point.imag, drawn.middle))
            for point in (edge.start, edge.at(0.5), edge.end)
        )
        return ArcLabel(
            radius=label_of(note.text), frame=self._frame(note.view), on_paper=(start, middle, end)
        )

    def _holes(self, call_out: CallOut, drawn: Slab, element: Element) -> Holes:
        places = tuple(
            HolePlace(
                x=self._station("x", hole.x),
                q=self._station(drawn.across, hole.q),
                on_paper=call_out.view.on_sheet(drawn.point(hole.x, hole.q, drawn.middle)),
            )
            for hole in call_out.holes
            if hole in element.holes
        )
        return Holes(
            places=places,
            size=label_of(call_out.size or self.usual_hole),
            frame=self._frame(call_out.view),
            gauge=label_of(call_out.gauge) if call_out.gauge else None,
            remarks=tuple(map(label_of, call_out.remarks)),
            serves_two_walls=drawn.name in self.twins.values(),
        )

    def _cut(self, axis: str, spots: set[Spot]) -> Cut:
        points = []
        in_order = sorted(spots, key=lambda spot: (spot.slab.name, spot.x, spot.q))
        for spot in in_order:
            for view in self._views_of(spot.slab, axis):
                corner = view.on_sheet(spot.slab.point(spot.x, spot.q, spot.slab.middle))
                points.append((self._frame(view), corner))
        first = in_order[0]
        return Cut(face=first.slab.name, station=self._station(axis, first.along(axis)), points=tuple(points))

    def _views_of(self, slab: Slab, axis: str) -> list[DrawingView]:
        """Return the views that show a cut in the slab. An elevation shows where a plain flange ends."""
        views = self._views_face_on(self.twins.get(slab.name, slab.name))
        outline = next(element.outline for other, element in self.faces if other is slab)
        if axis == "x" and slab.normal == "z" and outline.is_rectangle:
            upright = next((other.name for other, _ in self.faces if other.normal == "y"), "")
            views += self._views_face_on(upright)
        return views

    def _views_face_on(self, name: str) -> list[DrawingView]:
        whole = [self.index.faces[name]] if name in self.index.faces else []
        return whole + self.index.part_views.get(name, [])

    def _dimension(self, span: DimensionSpan) -> Dimension:
        # A run of equal steps is never measured from its middle.
        is_centred = span.is_centred and len(span.stations) == 2
        return Dimension(
            axis=span.axis,
            stations=tuple(self._station(span.axis, value) for value in span.stations),
            ends=(
                _pin(span.view, span.axis, span.stations[0]),
                _pin(span.view, span.axis, span.stations[-1]),
            ),
            label=label_of(span.text),
            frame=self._frame(span.view),
            centre=self._station(span.axis, sum(span.stations) / 2) if is_centred else None,
        )

    def _edges(self) -> Iterator[Edges]:
        for slab in self.slabs.values():
            long_view = "plan" if slab.across == "y" else "elevation"
            for view in self.index.views:
                if view.projection in ("section", long_view):
                    low, high = (_pin(view, slab.across, level) for level in slab.span)
                    yield Edges(axis=slab.across, frame=self._frame(view), low=low, high=high)


def label_of(text: Text) -> Label:
    return Label(box=text.box, direction=complex(text.direction))


def _pin(view: DrawingView, axis: str, value: float) -> complex:
    """Return where the view draws the point that lies so far along one axis."""
    return view.on_sheet(np.eye(3)["xyz".index(axis)] * value)
