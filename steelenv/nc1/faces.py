"""How the NC1 faces v, h, o and u lie on a section's elements. The hand is settled here."""

from dataclasses import dataclass

from steelenv.steel.contour import Side, tidy
from steelenv.steel.section import Kind, Section, Slab

CODES = {"B": Kind.PLATE, "L": Kind.ANGLE, "I": Kind.BEAM, "U": Kind.CHANNEL, "T": Kind.TEE, "M": Kind.TUBE}

_FLANGED = {"v": "web", "h": "web", "o": "top flange", "u": "bottom flange"}
_ELEMENTS = {
    Kind.PLATE: {"v": "plate", "h": "plate"},
    Kind.ANGLE: {"v": "leg A", "h": "leg A", "u": "leg B", "o": "leg B"},
    Kind.BEAM: _FLANGED,
    Kind.CHANNEL: _FLANGED,
    Kind.TEE: {"v": "flange", "h": "flange", "o": "stem", "u": "stem"},
    Kind.TUBE: {"v": "near wall", "h": "far wall", "o": "top wall", "u": "bottom wall"},
}


@dataclass(frozen=True)
class Face:
    letter: str
    slab: Slab
    near: Side
    """The surface towards someone who looks at this face."""
    reversed: bool
    """Whether the file's q runs against the piece's."""

    @property
    def mirrored(self) -> bool:
        """Whether the file's (x, q) is left-handed to someone who looks at this face."""
        return self.letter in "oh"

    @property
    def sense(self) -> int:
        """The factor that takes a radius or an angle between the file and the piece."""
        return -1 if self.reversed else 1

    def q(self, value: float) -> float:
        """The file's q as the piece's, or the other way."""
        return self.slab.span[1] - value if self.reversed else value

    def place(self, x: float, q: float) -> tuple[float, float]:
        return tidy(x), tidy(self.q(q))


def faces_of(section: Section) -> dict[str, Face]:
    """The section's faces by letter. Where two show one element, the usual one comes first."""
    # Plates and angles keep the file's frame. The rest are turned upright: z = Y and y = b/2 - Z.
    upright = section.kind not in (Kind.PLATE, Kind.ANGLE)
    front = Side.LOW if upright else Side.HIGH
    near = {"v": front, "h": front.other, "o": Side.HIGH, "u": Side.LOW}
    slabs = {slab.name: slab for slab in section.slabs}
    return {
        letter: Face(letter, slabs[name], near[letter], upright and letter in "ou")
        for letter, name in _ELEMENTS[section.kind].items()
    }
