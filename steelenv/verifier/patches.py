"""The rest of the `thickness` check: any patch of an element that is thinner or thicker than the whole."""

import numpy as np
import shapely

from steelenv.steel.contour import Side
from steelenv.steel.plan import pairs
from steelenv.verifier.body import Body
from steelenv.verifier.mesh import AXIS, Floats, Indices, Mask, Mesh, in_plane
from steelenv.verifier.verdict import Check, Limits, near


def check_patches(mesh: Mesh, free: Mask, body: Body, limits: Limits) -> list[Check]:
    """The worst local thickness of each element that has any. `body` has the slabs as found in the solid."""
    checks = []
    for index, (slab, part) in enumerate(body.placed):
        low, high = (_Unevenness(mesh, free, body, index, side, limits) for side in Side)
        spots = np.concatenate([low.spots, high.spots])
        if len(spots):
            change = low.gain(spots) + high.gain(spots)
            errors = np.maximum(abs(change), abs(slab.thickness + change - part.slab.thickness))
            at = errors.argmax()
            place = near(**{"x": spots[at, 0], slab.across: spots[at, 1]})
            what = f"{slab.thickness + change[at]:.2f} thick for {part.slab.thickness:.2f}"
            checks.append(
                Check("thickness", float(errors[at]), limits.thickness, f"{slab.name}, {place}, {what}")
            )
    return checks


class _Unevenness:
    """The triangles of one surface that leave its plane where it should be flat."""

    def __init__(self, mesh: Mesh, free: Mask, body: Body, index: int, side: Side, limits: Limits) -> None:
        self.mesh, self.slab, self.side = mesh, body.slabs[index], side
        self.outward = 1 if side is Side.HIGH else -1
        self.spots: Floats = np.zeros((0, 2))
        axis, margin = AXIS[self.slab.normal], 2 * limits.outline
        heights = abs(mesh.corners[:, :, axis] - self.slab.level(side)).max(axis=1)
        uneven = free & (mesh.normals[:, axis] * self.outward > 0.05) & (heights > 1e-3)
        uneven &= abs(mesh.centroids[:, axis] - self.slab.level(side)) < margin
        for q0, q1 in body.curved_zones(index, side) if uneven.any() else ():
            uneven &= (abs(mesh.corners[:, :, 3 - axis] - (q0 + q1) / 2) > (q1 - q0) / 2 + margin).any(axis=1)
        self.triangles: Indices = np.flatnonzero(uneven)
        if uneven.any():
            plans = shapely.polygons(pairs(in_plane(mesh.corners[uneven], self.slab.normal)))
            plans = shapely.intersection(plans, body.field(index, side, margin))
            self.triangles, plans = (column[shapely.area(plans) > 1e-9] for column in (self.triangles, plans))
            self.tree = shapely.STRtree(plans)
            # A flat triangle is highest at a corner; step just inside, where it has no neighbour.
            corners, owner = shapely.get_coordinates(plans, return_index=True)
            inward = shapely.get_coordinates(shapely.point_on_surface(plans))
            self.spots = np.concatenate([corners + (inward[owner] - corners) * 1e-6, inward])

    def gain(self, spots: Floats) -> Floats:
        """How much steel this surface adds at each spot."""
        gains = np.zeros(len(spots))
        if len(self.triangles):
            spot, hit = self.tree.query(shapely.points(spots), "intersects")
            normals, origins = (
                self.mesh.normals[self.triangles[hit]],
                self.mesh.centroids[self.triangles[hit]],
            )
            axis = AXIS[self.slab.normal]
            run = (spots[spot] - origins[:, [0, 3 - axis]]) * normals[:, [0, 3 - axis]]
            rises = (
                origins[:, axis] - run.sum(axis=1) / normals[:, axis] - self.slab.level(self.side)
            ) * self.outward
            order = abs(rises).argsort()
            gains[spot[order]] = rises[order]
        return gains
