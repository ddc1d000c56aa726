"""A detail's index records which label says what about its piece.

It is never printed. The fairness check uses it to find each label, and revision clouds to find what changed.
"""

from dataclasses import dataclass, field

from steelenv.drawings.lettering import Text
from steelenv.drawings.round_index import RoundFeature
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.contour import Edge
from steelenv.steel.piece import Hole, Piece


@dataclass(frozen=True)
class DimensionSpan:
    """A span is one dimension: between two stations on an axis of the piece, or through equal steps."""

    axis: str
    stations: tuple[float, ...]
    text: Text
    view: DrawingView
    is_centred: bool = False
    """Whether it straddles a centre line evenly."""


@dataclass(frozen=True)
class CallOut:
    """A call-out gives the size of some holes in one element."""

    element: str
    holes: tuple[Hole, ...]
    size: Text | None
    """The label with their size, or None if that is left to the sheet's notes."""
    view: DrawingView
    gauge: Text | None = None
    remarks: tuple[Text, ...] = ()
    """The lines under the size, such as those that give a countersink, a depth or a slot's angle."""


@dataclass(frozen=True)
class RadiusNote:
    """A radius's note gives the radius of some arcs in a view, or a disc's diameter."""

    text: Text
    view: DrawingView


@dataclass(frozen=True, kw_only=True)
class BevelNote:
    """A bevel's note points at one edge of an element. It may hold all around that edge's contour."""

    element: str
    edges: tuple[Edge, ...]
    lines: tuple[Text, ...]
    view: DrawingView
    tip: Vector
    """The point of the steel at which its leader ends."""


@dataclass
class DetailIndex:
    piece: Piece
    size: Text | None = None
    """The label with the section's name and the length."""
    views: list[DrawingView] = field(default_factory=list)
    faces: dict[str, DrawingView] = field(default_factory=dict)
    """The view that shows each element's outline, by the element's name."""
    part_views: dict[str, list[DrawingView]] = field(default_factory=dict)
    """The broken-off plans and enlarged details that each show one end of an element, by its name."""
    spans: list[DimensionSpan] = field(default_factory=list)
    call_outs: list[CallOut] = field(default_factory=list)
    full_radii: dict[str, Text] = field(default_factory=dict)
    """The note that an element's notches have half-round ends, by the element's name."""
    radii: dict[tuple[str, Edge], RadiusNote] = field(default_factory=dict)
    """The note of each arc whose radius is printed, by its element's name and the arc or its part."""
    bevels: list[BevelNote] = field(default_factory=list)
    round_features: list[RoundFeature] = field(default_factory=list)
    """The mitres, slots and holes of a pipe or a rod."""
    notes: list[Text] = field(default_factory=list)
    """The lines under the caption, such as those that make other marks from this one."""
