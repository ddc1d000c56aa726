"""Finds the cross-sections that a solid may have been cut from, and how it lies in the frame of each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from steelenv.cad.programs.recognition.rings import rounded
from steelenv.steel.contour import Side
from steelenv.steel.section import Kind, Section, Slab
from steelenv.verifier.geometry.arrays import AXIS, Floats, Mask, cross, dot, frame_about
from steelenv.verifier.geometry.mesh import Mesh

SQUARE = 1e-4
"""Directions within this many radians of parallel or of square are so, but for an exporter's rounding."""
SAME_LEVEL = 0.02
"""Flat faces whose levels are this near lie in one plane."""
THICKEST_PLATE = 200
"""A thicker block is no plate, and more likely a footing."""

_MOST_DIRECTIONS = 6
_UNEQUAL_WALLS = 0.25
"""Two walls that a section has alike may differ by this, which is half the limit of a thickness."""
_THICKEST_WALL_SHARE = 0.5
"""An element is at most this share as thick as it is wide. A thicker one is a step in a plate."""
_RIVAL_SHARE = 0.85
"""A section is worth a try if its surfaces explain this share of the area that the best one's do."""
_LEAST_SOLID_SHARE = 0.5
"""Even with its bevels, a plate fills this share of the space under its larger surface."""
_SIZE_DECIMALS = 4
"""So many keep a size that a table gives in thousandths of an inch."""
_PREFERENCE = (Kind.ANGLE, Kind.CHANNEL, Kind.TUBE, Kind.TEE, Kind.BEAM)


@dataclass(frozen=True)
class Stock:
    """A stock is a guess at the cross-section, with the solid's mesh in that section's frame."""

    section: Section
    mesh: Mesh


class _Plane(NamedTuple):
    level: float
    area: float


class _Across:
    """This holds a solid's extent along one axis, and its flat faces across that axis."""

    def __init__(self, mesh: Mesh, axis: Floats) -> None:
        levels = mesh.points @ axis
        self.low, self.high = float(levels.min()), float(levels.max())
        self.size, self.middle = self.high - self.low, (self.low + self.high) / 2
        self.planes = {side: _planes(mesh, axis, side) for side in Side}

    def largest(self, side: Side, low: float, high: float) -> float | None:
        """Return the level of the largest plane that looks one way, strictly between two levels."""
        within = [each for each in self.planes[side] if low + SAME_LEVEL < each.level < high - SAME_LEVEL]
        return max(within, key=lambda plane: plane.area).level if within else None

    def wall(self, side: Side) -> float | None:
        """Return the thickness of the wall that lies at one end of the extent."""
        if side is Side.HIGH:
            inner = self.largest(Side.LOW, self.middle, self.high)
            return None if inner is None else self.high - inner
        inner = self.largest(Side.HIGH, self.low, self.middle)
        return None if inner is None else inner - self.low

    def both_walls(self) -> float | None:
        """Return the thickness of the walls at the two ends, if they are alike."""
        low, high = self.wall(Side.LOW), self.wall(Side.HIGH)
        return (low + high) / 2 if low and high and abs(low - high) < _UNEQUAL_WALLS else None

    def web(self) -> tuple[float, float, float] | None:
        """Return the middle and the thickness of a wall between the ends, and the extent centred on it."""
        low, high = (self.largest(side, self.low, self.high) for side in (Side.LOW, Side.HIGH))
        if low is None or high is None or low >= high:
            return None
        middle = (low + high) / 2
        return middle, high - low, 2 * max(middle - self.low, self.high - middle)

    def area_at(self, side: Side, level: float) -> float:
        return sum(each.area for each in self.planes[side] if abs(each.level - level) < _UNEQUAL_WALLS)


def stocks(mesh: Mesh) -> list[Stock]:
    """Return the likeliest way round of each kind of section that fits, the likeliest first."""
    if mesh.curved.all():
        return []
    main, *others = mesh.directions(_MOST_DIRECTIONS)
    fits: list[tuple[float, Stock]] = []
    for other in others:
        if abs(main @ other) < SQUARE:
            fits += _rolled_fits(mesh, main, _squared(other, main))
    best: dict[Kind, Stock] = {}
    most = max((area for area, _ in fits), default=0)
    for area, stock in sorted(fits, key=lambda fit: (-round(fit[0]), *_tie_break(fit[1]))):
        if area >= _RIVAL_SHARE * most:
            best.setdefault(stock.section.kind, stock)

    plates = _plates(mesh, main, others)
    # A plate has nothing between its two surfaces but the floors of blind holes.
    is_flat = all(len(planes) == 1 for planes in _Across(mesh, main).planes.values())
    return [*plates, *best.values()] if is_flat else [*best.values(), *plates]


def facing(mesh: Mesh, axis: Floats, side: Side) -> Mask:
    """Return which triangles are flat, and look along an axis for the high side or against it for the low."""
    way = axis if side is Side.HIGH else -axis
    return np.asarray(~mesh.curved & (mesh.normals @ way > 1 - SQUARE**2 / 2))


def _planes(mesh: Mesh, axis: Floats, side: Side) -> list[_Plane]:
    chosen = facing(mesh, axis, side)
    planes: list[_Plane] = []
    for level, area in sorted(zip(mesh.centroids[chosen] @ axis, mesh.areas[chosen], strict=True)):
        if planes and level - planes[-1].level < SAME_LEVEL:
            planes[-1] = _Plane(planes[-1].level, planes[-1].area + area)
        else:
            planes.append(_Plane(float(level), float(area)))
    return planes


def _squared(direction: Floats, axis: Floats) -> Floats:
    """Return the unit vector that is square to the axis and nearest the direction."""
    flat = direction - (direction @ axis) * axis
    return np.asarray(flat / np.linalg.norm(flat))


def _plates(mesh: Mesh, normal: Floats, others: list[Floats]) -> list[Stock]:
    """Return the solid as a plate, square to its longest edge and with its length along x."""
    thickness = np.ptp(mesh.points @ normal)
    surface = max(mesh.areas[facing(mesh, normal, side)].sum() for side in Side)
    volume = mesh.areas @ dot(mesh.centroids, mesh.normals) / 3
    if thickness > THICKEST_PLATE or volume < _LEAST_SOLID_SHARE * surface * thickness:
        return []
    sides = [other for other in others if abs(other @ normal) < 1 - SQUARE]
    along = _squared(sides[0], normal) if sides else frame_about(normal)[0]
    along = max(along, cross(normal, along), key=lambda axis: float(np.ptp(mesh.points @ axis)))
    ways = []
    for x, z in product((along, -along), (normal, -normal)):
        frame = np.array([x, cross(z, x), z])
        points = mesh.points @ frame.T
        _, width, thickness = np.ptp(points, axis=0)
        section = Section.plate("", rounded(width), rounded(thickness))
        ways.append(Stock(section, mesh.moved(frame, -points.min(axis=0))))
    return [min(ways, key=_tie_break)]


def _rolled_fits(mesh: Mesh, one: Floats, other: Floats) -> Iterator[tuple[float, Stock]]:
    """Yield each rolled section whose elements lie across two directions, and the area that it explains."""
    across = [[(axis, _Across(mesh, axis)) for axis in (each, -each)] for each in (one, other)]
    for (y_axis, y), (z_axis, z) in (*product(*across), *product(*reversed(across))):
        frame = np.array([cross(y_axis, z_axis), y_axis, z_axis])
        start = float((mesh.points @ frame[0]).min())
        for section, y0, z0 in _sections(y, z):
            areas = [
                (y if slab.normal == "y" else z).area_at(side, slab.level(side) + origin)
                for slab in section.slabs
                for origin in [y0 if slab.normal == "y" else z0]
                for side in Side
            ]
            if all(areas) and all(map(_is_thin, section.slabs)):
                moved = mesh.moved(frame, -np.array([start, y0, z0]))
                yield sum(areas), Stock(replace(section, radius=_radius(section, moved)), moved)


def _sections(y: _Across, z: _Across) -> Iterator[tuple[Section, float, float]]:
    """Yield each section whose walls the solid has when it lies this way round, with its origin's y and z."""
    flanges, back = z.both_walls(), y.wall(Side.HIGH)
    leg_a, leg_b = z.wall(Side.LOW), y.wall(Side.LOW)
    if leg_a and leg_b and y.size > z.size - SAME_LEVEL:
        yield _section(Kind.ANGLE, y.size, z.size, leg_a, leg_b), y.low, z.low
    if flanges and back:
        yield _section(Kind.CHANNEL, z.size, y.size, back, flanges), y.middle, z.low
    if flanges and (sides := y.both_walls()) and z.size > y.size - SAME_LEVEL:
        yield _section(Kind.TUBE, z.size, y.size, sides, flanges), y.middle, z.low
    if flanges and (web := y.web()):
        middle, thickness, width = web
        yield _section(Kind.BEAM, z.size, width, thickness, flanges), middle, z.low
    if back and (stem := z.web()):
        middle, thickness, width = stem
        yield _section(Kind.TEE, y.size, width, thickness, back), y.middle, middle - width / 2


def _section(kind: Kind, depth: float, width: float, web: float, flange: float) -> Section:
    return Section(kind, "", *(rounded(size, _SIZE_DECIMALS) for size in (depth, width, web, flange)))


def _is_thin(slab: Slab) -> bool:
    return slab.thickness <= _THICKEST_WALL_SHARE * (slab.span[1] - slab.span[0])


def _radius(section: Section, mesh: Mesh) -> float:
    """Return the root radius, or a tube's outer one: how far the flat of a surface stops from the corner."""
    first, last = section.slabs[0], section.slabs[-1]
    gaps = []
    # A cut may carry one of the two flats on into the corner, so both are measured.
    for slab, crossing in ((first, last), (last, first)):
        if section.kind is Kind.TUBE:
            gaps.append(_flat_of(mesh, slab, Side.LOW).min(initial=slab.span[1]) - slab.span[0])
            continue
        side = Side.HIGH if slab.outer is None else slab.outer.other
        flat = _flat_of(mesh, slab, side)
        beside = np.maximum(crossing.low - flat, flat - crossing.high)
        beside = beside[beside > -SAME_LEVEL]
        gaps.append(beside.min() if len(beside) else 0)
    return rounded(max(0, *map(float, gaps)))


def surface_of(mesh: Mesh, slab: Slab, side: Side) -> Mask:
    """Return which triangles make one of a slab's surfaces."""
    axis = AXIS[slab.normal]
    is_level = abs(mesh.centroids[:, axis] - slab.level(side)) < _UNEQUAL_WALLS
    return np.asarray(facing(mesh, np.eye(3)[axis], side) & is_level)


def _flat_of(mesh: Mesh, slab: Slab, side: Side) -> Floats:
    """Return the q of each corner of the flat faces that make one of a slab's surfaces."""
    return mesh.corners[surface_of(mesh, slab, side), :, AXIS[slab.across]].ravel()


def _tie_break(stock: Stock) -> tuple[float, ...]:
    """Return what chooses among equal fits, whatever the pose: the kind, then where most surface lies."""
    kind, mesh = stock.section.kind, stock.mesh
    x, y, z = np.round(mesh.areas @ mesh.centroids / mesh.areas.sum(), 2)
    return _PREFERENCE.index(kind) if kind in _PREFERENCE else 0, z, x, y
