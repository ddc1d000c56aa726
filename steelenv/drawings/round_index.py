"""This records which notes speak of each mitre, slot and hole of a pipe or a rod. It is never printed."""

from dataclasses import dataclass

from steelenv.drawings.lettering import Text
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.barrel import End


@dataclass(frozen=True, kw_only=True)
class RoundFeature:
    """A feature is a mitre, an end slot, or some holes of one size in one line."""

    kind: str
    """It is `mitre`, `slot` or `holes`."""
    end: End | None
    points: tuple[Vector, ...]
    """They are a mitre's long point and short point, a slot's root, or the holes' centres."""
    view: DrawingView
    notes: tuple[Text, ...]
