"""These functions write source for statements that follow the oracle's script, such as a solid to cut with.

They make the changes that no NC1 file could describe. Lengths are in millimetres.
"""

import math

from steelenv.oracle.figures import number
from steelenv.oracle.reading import Root, Spot
from steelenv.oracle.source import ScriptWriter
from steelenv.steel.contour import Side
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Slab

_OVERHANG = 1
"""How far a spandrel runs past each end of the piece."""


def cut(solid: str) -> str:
    """Return the statement that cuts a solid out of the result."""
    return f"result = result.cut({solid})"


def union(solid: str) -> str:
    """Return the statement that joins a solid to the result."""
    return f"result = result.union({solid})"


def vector(point: tuple[float, float, float]) -> str:
    """Return source for a point or a direction."""
    return f"({', '.join(map(number, point))})"


def block(spot: Spot, side: Side, depth: float, length: float, width: float) -> str:
    """Return source for a box that is centred on a spot, and goes a depth into one surface.

    With a negative depth it stands on the surface. Its length runs along the piece.
    """
    slab = spot.slab
    low, high = sorted((slab.level(side), slab.level(side, depth)))
    sizes = slab.point(length, width, high - low)
    corner = slab.point(spot.x - length / 2, spot.q - width / 2, low)
    return f"cq.Solid.makeBox(*{vector(sizes)}, {vector(corner)})"


def cylinder(slab: Slab, centre: complex, side: Side, radius: float, depth: float) -> str:
    """Return source for a cylinder that goes a depth into one surface."""
    return f"cq.Solid.makeCylinder({number(radius)}, {number(depth)}, {_axis(slab, centre, side)})"


def cone(slab: Slab, centre: complex, side: Side, radii: tuple[float, float], depth: float) -> str:
    """Return source for a cone that goes a depth into one surface. The first radius is at the surface."""
    mouth, bottom = map(number, radii)
    return f"cq.Solid.makeCone({mouth}, {bottom}, {number(depth)}, {_axis(slab, centre, side)})"


def flare(slab: Slab, hole: Hole, side: Side, width: float, depth: float) -> str:
    """Return source for a cone that widens a hole's radius at one surface, and meets its wall at a depth."""
    radius = hole.diameter / 2
    return cone(slab, hole.centre, side, radii=(radius + width, radius), depth=depth)


def _axis(slab: Slab, centre: complex, side: Side) -> str:
    """Return source for a point of one surface, and the direction from there into the steel."""
    start = slab.point(centre.real, centre.imag, slab.level(side))
    inward = slab.point(0, 0, 1 if side is Side.LOW else -1)
    return f"{vector(start)}, {vector(inward)}"


def spandrel(piece: Piece, y: float, z: float, dy: int, dz: int, radius: float) -> str:
    """Return source for what lies between a corner at (y, z) and an arc, along the whole piece.

    The signs `dy` and `dz` point from the corner to the arc's centre.
    """
    inset = radius * (1 - math.sqrt(0.5))
    start = (y + dy * radius, z)
    middle = (y + dy * inset, z + dz * inset)
    end = (y, z + dz * radius)
    plane = f'cq.Workplane("YZ", origin=({number(piece.ends[0] - _OVERHANG)}, 0, 0))'
    sketch = f".moveTo({y}, {z}).lineTo{start}.threePointArc({middle}, {end}).close()"
    return f"{plane}{sketch}.extrude({number(piece.length + 2 * _OVERHANG)})"


def fillets(piece: Piece, roots: list[Root], radius: float) -> list[str]:
    """Return statements that add root fillets wherever both elements are there. They are not drilled."""
    strips = []
    for root in roots:
        strip = spandrel(piece, y=root.y, z=root.z, dy=root.dy, dz=root.dz, radius=radius)
        upright, level = _silhouette(piece, root.upright), _silhouette(piece, root.level)
        strips.append(f"{strip}.intersect({upright}).intersect({level})")
    return [
        f"fillets = [{', '.join(strips)}]",
        "result = result.union(cq.Workplane().add([s for f in fillets for s in f.solids()]))",
    ]


def _silhouette(piece: Piece, slab: Slab) -> str:
    """Return source for an element's outline, extruded right through the section."""
    element = piece.element(slab.name)
    plane = "XY" if slab.normal == "z" else "XZ"
    reach = number(2 * (piece.section.depth + piece.section.width))
    sketch = "".join(ScriptWriter(piece).sketch(element, element.outline))
    return f'cq.Workplane("{plane}"){sketch}.extrude({reach}, both=True)'


def sawn(plane: str, origin: tuple[float, float, float]) -> str:
    """Return source for a list of the solids that a plane cuts the result into."""
    return f"result.copyWorkplane(cq.Workplane('{plane}', origin={origin})).split(True, True).solids().vals()"
