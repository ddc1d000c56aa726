"""Lays the NC1 faces v, h, o and u on a section's elements. This settles the piece's hand."""

from dataclasses import dataclass
from typing import NamedTuple

from steelenv.nc1.lines import DataRow
from steelenv.steel.contour import Side, tidy
from steelenv.steel.section import Kind, Section, Slab

KINDS_BY_CODE = {
    "B": Kind.PLATE,
    "L": Kind.ANGLE,
    "I": Kind.BEAM,
    "U": Kind.CHANNEL,
    "T": Kind.TEE,
    "M": Kind.TUBE,
    "RO": Kind.PIPE,
    "RU": Kind.ROD,
}

_FLANGED = {"v": "web", "h": "web", "o": "top flange", "u": "bottom flange"}
_ELEMENTS_BY_FACE = {
    Kind.PLATE: {"v": "plate", "h": "plate"},
    Kind.ANGLE: {"v": "leg A", "h": "leg A", "u": "leg B", "o": "leg B"},
    Kind.BEAM: _FLANGED,
    Kind.CHANNEL: _FLANGED,
    Kind.TEE: {"v": "flange", "h": "flange", "o": "stem", "u": "stem"},
    Kind.TUBE: {"v": "near wall", "h": "far wall", "o": "top wall", "u": "bottom wall"},
}


@dataclass(frozen=True)
class NC1Face:
    """One of the file's views of an element: front (v), back (h), top (o) or bottom (u)."""

    letter: str
    slab: Slab
    near: Side
    """This surface is towards someone who looks at the face."""
    is_reversed: bool
    """It is true if the file's q runs against the piece's."""

    @property
    def is_mirrored(self) -> bool:
        """Say whether the file's (x, q) is left-handed to someone who looks at this face."""
        return self.letter in "oh"

    @property
    def sense(self) -> int:
        """Return the factor that takes a radius or an angle between the file and the piece."""
        return -1 if self.is_reversed else 1

    def q(self, value: float) -> float:
        """Convert the file's q to the piece's, or the piece's to the file's."""
        return self.slab.span[1] - value if self.is_reversed else value

    def place(self, x: float, q: float) -> tuple[float, float]:
        """Convert a point of the file to one of the piece, on the model's grid."""
        return tidy(x), tidy(self.q(q))


class FaceRow(NamedTuple):
    """A row of a block, with the face that it is on."""

    face: NC1Face
    row: DataRow


def is_turned_upright(section: Section) -> bool:
    """Say whether the piece's frame has z = Y and y = b/2 - Z. Plates and angles keep the file's frame."""
    return section.kind not in (Kind.PLATE, Kind.ANGLE)


def nc1_faces(section: Section) -> dict[str, NC1Face]:
    """Return the section's faces by letter. Where two show one element, the usual one comes first."""
    is_upright = is_turned_upright(section)
    front = Side.LOW if is_upright else Side.HIGH
    near = {"v": front, "h": front.other, "o": Side.HIGH, "u": Side.LOW}
    slabs = {slab.name: slab for slab in section.slabs}
    return {
        letter: NC1Face(
            letter=letter, slab=slabs[name], near=near[letter], is_reversed=is_upright and letter in "ou"
        )
        for letter, name in _ELEMENTS_BY_FACE[section.kind].items()
    }
