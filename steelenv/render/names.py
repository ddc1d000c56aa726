"""The named views."""

from dataclasses import dataclass

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class View:
    eye: Vector
    """The direction from the part to the viewer."""
    caption: str
    up: Vector = (0, 0, 1)


VIEWS = {
    "iso": View((0.6, -1, 0.55), "seen from +X, -Y and above"),
    "iso_back": View((-0.6, 1, -0.55), "seen from -X, +Y and below"),
    "front": View((0, -1, 0), "seen from -Y"),
    "back": View((0, 1, 0), "seen from +Y"),
    "top": View((0, 0, 1), "seen from +Z", up=(0, 1, 0)),
    "bottom": View((0, 0, -1), "seen from -Z", up=(0, -1, 0)),
    "left": View((-1, 0, 0), "seen from -X"),
    "right": View((1, 0, 0), "seen from +X"),
}
