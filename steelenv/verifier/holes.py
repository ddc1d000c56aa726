"""Which of a solid's bores are holes of which element, once it is placed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelenv.steel.contour import Side
from steelenv.steel.piece import Blind
from steelenv.steel.section import Slab
from steelenv.verifier.body import Body
from steelenv.verifier.bores import Bore
from steelenv.verifier.key import DEBURR, Part
from steelenv.verifier.mesh import AXIS, SLACK, Floats, Indices, Mask, Mesh, Points, in_plane
from steelenv.verifier.rounds import ROUNDNESS, Round
from steelenv.verifier.survey import Survey
from steelenv.verifier.verdict import EPSILON, near


@dataclass(frozen=True)
class Holes:
    """The holes of one element of the solid."""

    slab: Slab
    bores: Indices
    centres: Points
    reaches: Points
    diameters: Floats
    flares: Floats
    """What each may have at its mouths, as in `Part.flares`."""
    blind: dict[int, tuple[Blind, ...]]
    """By bore: the shallowest and the deepest point of its floor."""

    @cached_property
    def shapes(self) -> list[Round]:
        return list(map(Round, self.centres.tolist(), (self.diameters / 2).tolist(), self.reaches.tolist()))


@dataclass(frozen=True)
class Drilling:
    """A placed solid's holes, by element."""

    survey: Survey
    mesh: Mesh
    holes: list[Holes]
    pocket: str
    """Where a bore does not come out of the far side, if one does not."""

    @property
    def fills_too_much(self) -> bool:
        """Whether the mesh leaves out a bore that is no hole."""
        return not set(range(self.survey.filled)) <= {
            bore for holes in self.holes for bore in holes.bores.tolist()
        }

    def triangles_of(self, holes: Holes, body: Body, limit: float) -> Mask:
        """The walls, floors, deburrs and countersinks of one element's holes."""
        mesh, slab = self.mesh, holes.slab
        taken = np.zeros(len(mesh.triangles), bool)
        for index in np.flatnonzero(holes.bores >= self.survey.filled):
            bore = self.survey.bores[holes.bores[index]]
            levels = mesh.points[:, AXIS[slab.normal]]
            out = abs(holes.shapes[index].offsets(in_plane(mesh.points, slab.normal))) - bore.radius
            beyond = abs(levels - slab.middle) - slab.thickness / 2
            allowed = np.full(len(out), ROUNDNESS + SLACK)
            for side, (depth, width) in zip(Side, holes.flares[index], strict=True):
                below = abs(levels - slab.level(side))
                cone = width * (1 - below / depth) + (limit if width > DEBURR else ROUNDNESS + SLACK)
                allowed = np.where(below < depth + SLACK, np.maximum(allowed, cone), allowed)
            mouth = (beyond < SLACK) & (out > -ROUNDNESS - SLACK) & (out < allowed)
            taken |= mouth[mesh.triangles].all(axis=1)
            # A wall goes on through a fillet or a thick patch. Any further, it is cutting something else.
            reach = body.key.radii[0] + limit / (np.sqrt(2) - 1) + SLACK
            taken[bore.wall] |= (beyond[mesh.triangles[bore.wall]] < reach).all(axis=1)
            taken[bore.floor] = True
            if holes.bores[index] not in holes.blind:
                taken[_needless_floor(bore, mesh, body)] = False
        return taken


def find_holes(survey: Survey, mesh: Mesh, rotation: Floats, shift: Floats, body: Body) -> Drilling:
    """`mesh` is the survey's, placed; `body` has the slabs as found in it."""
    ends, reaches, radii, wobbles = survey.table
    ends, reaches = ends @ rotation.T + shift, reaches @ rotation.T
    floors = {
        index: floor
        for index, bore in enumerate(survey.bores[survey.filled :], survey.filled)
        if len(bore.floor) and len(floor := _needless_floor(bore, mesh, body))
    }
    pockets = [
        index
        for index, floor in floors.items()
        if _is_pocket(survey.bores[index], floor, ends[index], mesh, body)
    ]
    holes = []
    for slab, part in body.placed:
        axis = AXIS[slab.normal]
        rims = in_plane(ends, slab.normal)
        centres = rims.sum(axis=1) / 2
        low, high = np.sort(ends[:, :, axis], axis=1).T
        square = abs(rims[:, 0] - centres) + wobbles <= ROUNDNESS + EPSILON
        square &= (low < slab.high - EPSILON) & (high > slab.low + EPSILON)
        flares = _flares(part, centres)
        opens = {Side.LOW: low <= slab.low + flares[:, 0, 0] + SLACK}
        opens[Side.HIGH] = high >= slab.high - flares[:, 1, 0] - SLACK
        is_hole = square & opens[Side.LOW] & opens[Side.HIGH]
        blind: dict[int, tuple[Blind, ...]] = {}
        for index, floor in ((index, floor) for index, floor in floors.items() if square[index]):
            is_hole[index] &= index in pockets
            levels = mesh.corners[floor, :, axis]
            if (abs(levels - slab.middle) < slab.thickness / 2 - 1e-4).any():  # not the web under a flange
                side = Side.HIGH if mesh.normals[floor, axis] @ mesh.areas[floor] > 0 else Side.LOW
                is_hole[index] = index in pockets and opens[side][index]
                depths = abs(levels - slab.level(side))
                blind[index] = Blind(side, depths.min()), Blind(side, depths.max())
        bores = np.flatnonzero(is_hole)
        along = in_plane(reaches[bores], slab.normal)
        holes.append(Holes(slab, bores, centres[bores], along, 2 * radii[bores], flares[bores], blind))
    pocket = ""
    if pockets:
        x, y, z = min(np.round(ends[pockets].mean(axis=1), 3).tolist())
        count = f"{len(pockets)} holes do" if len(pockets) > 1 else "a hole does"
        pocket = f"{count} not come out of the far side, {near(x=x, y=y, z=z)}"
    return Drilling(survey, mesh, holes, pocket)


def _flares(part: Part, centres: Points) -> Floats:
    """A hole may have what the key's nearest hole may."""
    if not part.holes or part.flares.max() == DEBURR:
        return np.full((len(centres), 2, 2), DEBURR)
    return np.asarray(part.flares[abs(centres[:, None] - part.centres).argmin(axis=1)])


def _needless_floor(bore: Bore, mesh: Mesh, body: Body) -> Indices:
    """The floor less any root fillet that the drill did not clear."""
    optional = np.zeros(len(bore.floor), bool)
    for fillet in body.fillets:
        optional |= fillet.holds(mesh.corners[bore.floor], 2 * ROUNDNESS).all(axis=1)
    return np.asarray(bore.floor[~optional])


def _is_pocket(bore: Bore, floor: Indices, ends: Floats, mesh: Mesh, body: Body) -> bool:
    """Whether the bore is stopped in its middle, or by an element that it runs into."""
    axis = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    corners = mesh.corners[floor].reshape(-1, 3)
    if np.ptp(np.concatenate([corners, ends]) @ axis) <= DEBURR + EPSILON:
        return False
    return bool(np.isin(bore.plug, floor).any()) or any(
        len(body.slabs) > 1
        and abs(axis[AXIS[slab.across]]) > 0.9
        and corners[:, AXIS[slab.normal]].min() < slab.high - SLACK
        and corners[:, AXIS[slab.normal]].max() > slab.low + SLACK
        for slab in body.slabs
    )
