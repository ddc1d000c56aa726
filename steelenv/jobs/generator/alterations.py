"""An assembly made a little different, as a revision or a note on its sheet makes it. In millimetres."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from steelenv.jobs.likeness import landmarks
from steelenv.steel.assembly import Assembly, Fitting, Pose, vector
from steelenv.steel.contour import Contour, tidy
from steelenv.steel.piece import Piece


def opposite(assembly: Assembly) -> Assembly:
    """The other hand, end for end."""
    flip = np.array([-1, 1, 1])

    def mirrored(piece: Piece) -> Piece:
        return _along(piece, lambda x: sum(piece.ends) - x, -1)

    def mirror(fitting: Fitting) -> Fitting:
        far = fitting.pose.place((sum(fitting.piece.ends), 0, 0)) * flip + (sum(assembly.main.ends), 0, 0)
        pose = Pose(vector(far), vector(-flip * fitting.pose.x), vector(flip * fitting.pose.z))
        return replace(fitting, piece=mirrored(fitting.piece), pose=pose)

    return replace(assembly, main=mirrored(assembly.main), fittings=tuple(map(mirror, assembly.fittings)))


def gaps(assembly: Assembly) -> list[tuple[float, float]]:
    """The stretches of its length that hold no corner, hole or fitting, and so can grow."""
    main = assembly.main
    edges = [edge for element in main.elements for edge in element.outline.edges]
    taken = [(edge.start.real, edge.start.real) for edge in edges] + [(hole.x, hole.x) for hole in main.holes]
    taken += [(e.start.real, e.end.real) for e in edges if e.radius or abs((e.end - e.start).imag) > 0.01]
    taken += [_reach(fitting) for fitting in assembly.fittings]
    found, reached = [], main.ends[0]
    for before, after in pairwise(sorted((min(pair), max(pair)) for pair in taken)):
        reached = max(reached, before[1])
        found += [(reached, after[0])] * (after[0] - reached > 10 and reached < main.ends[1])
    return found


def stretched(assembly: Assembly, station: float, extra: float) -> Assembly:
    """With all that is past the station moved along."""

    def moved(fitting: Fitting) -> Fitting:
        origin = np.add(fitting.pose.origin, (extra * (_reach(fitting)[0] > station), 0, 0))
        return replace(fitting, pose=replace(fitting.pose, origin=vector(origin)))

    main = _along(assembly.main, lambda x: x + extra * (x > station), 1)
    return replace(assembly, main=main, fittings=tuple(map(moved, assembly.fittings)))


def redrilled(assembly: Assembly, old: float, new: float) -> Assembly:
    """With the main piece's round holes of one size changed to another."""
    main = assembly.main
    for element in main.elements:
        holes = (replace(h, diameter=new) if (h.diameter, h.travel) == (old, 0) else h for h in element.holes)
        main = main.edit(element.name, holes=tuple(holes))
    return replace(assembly, main=main)


def _reach(fitting: Fitting) -> tuple[float, float]:
    xs = fitting.pose.place(landmarks(fitting.piece)[:, :3])[:, 0]
    return tidy(float(xs.min())), tidy(float(xs.max()))


def _along(piece: Piece, move: Callable[[float], float], hand: int) -> Piece:
    """Its slots run along or across it, and any bend runs its whole length, so neither needs turning."""
    for element in piece.elements:
        outline = Contour.of((move(v.x), v.q, hand * v.radius) for v in element.outline.vertices)
        holes = sorted((replace(h, x=tidy(move(h.x))) for h in element.holes), key=lambda h: (h.x, h.q))
        piece = piece.edit(element.name, outline=outline, holes=tuple(holes))
    return piece
