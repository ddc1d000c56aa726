"""A slow, plain judge of a solid against a pipe or a rod. It imports nothing of the verifier.

It is given the solid in the key's frame, with its ends and holes near the key's. It shoots rays through the
kernel's own faces, and follows docs/verifier.md. Each figure is in limits, so that over 1 fails.
"""

import math

import cadquery as cq
import numpy as np
from OCP.gp import gp_Dir, gp_Lin, gp_Pnt
from OCP.IntCurvesFace import IntCurvesFace_ShapeIntersector

from steelenv.steel.barrel import direction
from test_verifier.opinion.mesh import to_segment

ALONG = np.array([1.0, 0, 0])
FAR = 1e5
GRID_TURNS, GRID_STATIONS, END_TURNS = 6, 4, 72


class Rays:
    """Finds where lines cross a solid's surface."""

    def __init__(self, solid):
        self._crosser = IntCurvesFace_ShapeIntersector()
        self._crosser.Load(solid.wrapped, 1e-7)

    def hits(self, start, heading):
        """Return how far from the start the ray crosses the surface, nearest first."""
        self._crosser.Perform(gp_Lin(gp_Pnt(*start), gp_Dir(*heading)), 0, FAR)
        return sorted({round(self._crosser.WParameter(n + 1), 6) for n in range(self._crosser.NbPnt())})


def outward(turn):
    return np.array([0, direction(turn).real, direction(turn).imag])


def judge(solid, key_solid, piece, limits, spots=()):
    """Return the worst figure of each kind. `spots` are the x and turn of places to look at closely."""
    own, wanted = Rays(solid), Rays(key_solid)
    box, key_box = solid.BoundingBox(), key_solid.BoundingBox()
    sizes = (box.xlen - key_box.xlen, box.ylen - key_box.ylen, box.zlen - key_box.zlen)
    return {
        "volume": abs(solid.Volume() / key_solid.Volume() - 1) * 100 / limits.volume,
        "box": max(map(abs, sizes)) / limits.bbox,
        "wall": _wall(own, wanted, piece, limits, spots),
        "ends": _ends(own, wanted, piece) / limits.outline,
        "holes": max((_hole(own, hole, piece, limits) for hole in piece.barrel.holes), default=0),
    }


def _wall(own, wanted, piece, limits, spots):
    """Compare the steel along rays from the axis, where the key has no cut near."""
    start, end = piece.ends
    xs = start + (end - start) * (np.arange(GRID_STATIONS) + 0.5) / GRID_STATIONS
    grid = [(x, turn) for x in xs for turn in np.arange(GRID_TURNS) * 360 / GRID_TURNS + 1.3]
    radius, worst = piece.section.depth / 2, 0.0
    step = 3 * limits.outline
    aside = math.degrees(step / (piece.section.bore / 2 or radius))
    for x, turn in (*grid, *spots):
        around = [(x + dx, turn + dt) for dx in (-step, 0, step) for dt in (-aside, 0, aside)]
        skins = [piece.section.bore / 2, radius] if piece.section.bore else [radius]
        crossings = (wanted.hits(at * ALONG, outward(by)) for at, by in around)
        if not all(len(hits) == len(skins) and np.allclose(hits, skins, atol=1e-3) for hits in crossings):
            continue
        hits = own.hits(x * ALONG, outward(turn))
        if len(hits) != len(skins):
            return math.inf
        rises = np.subtract(hits, skins)
        thickness = rises[1] - rises[0] if len(skins) == 2 else rises[0]
        worst = max(worst, abs(thickness) / limits.thickness, abs(rises[-1]) / limits.outline)
        opposite = [rays.hits(x * ALONG, -outward(turn)) for rays in (own, wanted)]
        if all(opposite) and abs(opposite[1][-1] - radius) < 1e-3:
            worst = max(worst, abs(hits[-1] + opposite[0][-1] - 2 * radius) / limits.bbox)
    return worst


def _ends(own, wanted, piece):
    """Return the furthest that the ends are apart at mid-wall, or just under a rod's skin, as lines."""
    section, worst = piece.section, 0.0
    radius = (section.depth + section.bore) / 4 if section.bore else 0.48 * section.depth
    turns = [*(np.arange(END_TURNS) * 360 / END_TURNS + 0.01)]
    for slot in piece.barrel.end_slots:
        spread = math.degrees((slot.width / 2 + 4) / radius)
        for middle in (slot.turn, slot.turn + 180):
            turns += [*((middle + np.linspace(-spread, spread, END_TURNS) + 0.01) % 360)]
    turns.sort()
    for sawn in piece.barrel.ends:
        lines = []
        for rays in (own, wanted):
            start = sawn.tip + sawn.end * 100
            hits = [rays.hits(start * ALONG + radius * outward(turn), -sawn.end * ALONG) for turn in turns]
            if not all(hits):
                return math.inf
            lines.append(
                [(each[0], radius * math.radians(turn)) for each, turn in zip(hits, turns, strict=True)]
            )
        for points, others in (lines, lines[::-1]):
            laps = [(x, s + lap * math.tau * radius) for lap in (-1, 0, 1) for x, s in others]
            worst = max(worst, _farthest_from_line(points, laps))
    return worst


def _farthest_from_line(points, corners):
    """Return the greatest distance from any of the points to the line through the corners."""
    points, corners = np.array(points) @ (1, 1j), np.array(corners) @ (1, 1j)
    return to_segment(points[:, None], corners[:-1], corners[1:]).min(axis=1).max()


def _hole(own, hole, piece, limits):
    """Measure a hole from inside it, at two levels, where its wall is whole."""
    section, axis = piece.section, outward(hole.turn)
    sideways = np.cross(ALONG, axis)
    highest = math.sqrt(section.depth**2 / 4 - (hole.diameter / 2 + 2.5) ** 2)
    lowest = section.bore / 2 if section.bore else -highest
    if own.hits(hole.x * ALONG + (lowest - 1) * axis * bool(section.bore), axis):
        return math.inf
    radii, worst = [], 0.0
    for level in (lowest + 0.7, highest - 0.7):
        ends = []
        for heading in (ALONG, -ALONG, sideways, -sideways):
            hits = own.hits(hole.x * ALONG + level * axis, heading)
            ends.append(hits[0] if hits else math.inf)
        along, across = (ends[0] - ends[1]) / 2, (ends[2] - ends[3]) / 2
        # A ray that starts off the middle of a round hole measures a chord.
        radii.append(math.hypot((ends[2] + ends[3]) / 2, 0 if hole.travel else along))
        worst = max(worst, math.hypot(along, across) / limits.position)
    if not np.isfinite(radii).all() or np.ptp(radii) > 0.4:
        return math.inf
    return max(worst, abs(sum(radii) - hole.diameter) / limits.diameter)


def posed(solid, rng):
    """Return the solid in a random pose."""
    turned = solid.rotate((0, 0, 0), [rng.gauss(0, 1) for _ in "xyz"], rng.uniform(0, 360))
    return turned.translate(cq.Vector(*(rng.uniform(-2000, 2000) for _ in "xyz")))
