"""Makes an assembly a little different, as a revision or a note on its sheet does. Lengths are in mm."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from steelenv.jobs.likeness import landmarks
from steelenv.steel.assembly import Assembly, Fitting, Landing, Pose, Site, Vector, vector
from steelenv.steel.barrel import Barrel, End
from steelenv.steel.contour import Contour, tidy
from steelenv.steel.piece import Piece

Stretch = tuple[float, float]
"""A stretch of a piece's length runs from a lower station to a higher one."""

_MIRROR_IN_X = np.array([-1, 1, 1])
_LEAST_STRETCH = 10
"""A free stretch must be longer than this, so that a station in its middle is clear of both its ends."""
_NOISE = 0.01
"""An edge that rises by no more than this runs along the piece."""


def opposite(assembly: Assembly) -> Assembly:
    """Return the assembly of the other hand, mirrored end for end."""
    fittings = tuple(_mirrored_fitting(fitting, assembly.main) for fitting in assembly.fittings)
    sites = tuple(_mirrored_site(site, assembly.main) for site in assembly.sites)
    return replace(assembly, main=_mirrored(assembly.main), fittings=fittings, sites=sites)


def free_stretches(assembly: Assembly) -> list[Stretch]:
    """Return the stretches of its length that hold no corner, hole or fitting, and so can grow."""
    start, end = assembly.main.ends
    free = []
    occupied_to = start
    for (_, high), (next_low, _) in pairwise(sorted(_occupied_stretches(assembly))):
        occupied_to = max(occupied_to, high)
        if next_low - occupied_to > _LEAST_STRETCH and occupied_to < end:
            free.append((occupied_to, next_low))
    return free


def stretched(assembly: Assembly, station: float, extra: float) -> Assembly:
    """Return the assembly with all that is past the station moved along by `extra`."""
    fittings = []
    for fitting in assembly.fittings:
        low, _ = _fitting_stretch(fitting)
        shift = extra if low > station else 0.0
        origin = vector(np.add(fitting.pose.origin, (shift, 0, 0)))
        fittings.append(replace(fitting, pose=replace(fitting.pose, origin=origin)))

    def move(x: float) -> float:
        return x + extra if x > station else x

    main = _with_stations_moved(assembly.main, move)
    sites = tuple(_site_with_stations_moved(site, move) for site in assembly.sites)
    return replace(assembly, main=main, fittings=tuple(fittings), sites=sites)


def redrilled(assembly: Assembly, old: float, new: float) -> Assembly:
    """Return the assembly with the main piece's round holes of one diameter changed to another."""
    main = assembly.main
    for element in assembly.main.elements:
        holes = tuple(
            replace(hole, diameter=new) if hole.diameter == old and not hole.travel else hole
            for hole in element.holes
        )
        main = main.edit(element.name, holes=holes)
    return replace(assembly, main=main)


def _mirrored(piece: Piece) -> Piece:
    return _with_stations_moved(piece, lambda x: sum(piece.ends) - x, is_mirror=True)


def _mirrored_fitting(fitting: Fitting, main: Piece) -> Fitting:
    # The fitting is mirrored end for end too, so the image of its far end is its new origin.
    far_end = fitting.pose.place((sum(fitting.piece.ends), 0, 0))
    pose = Pose(
        origin=vector(far_end * _MIRROR_IN_X + (sum(main.ends), 0, 0)),
        x=vector(-_MIRROR_IN_X * fitting.pose.x),
        z=vector(_MIRROR_IN_X * fitting.pose.z),
    )

    def image(point: Vector) -> Vector:
        return sum(fitting.piece.ends) - point[0], point[1], point[2]

    landing = fitting.landing
    if landing:
        landing = Landing(point=image(landing.point), normal=vector(_MIRROR_IN_X * landing.normal))
    work_point = image(fitting.work_point) if fitting.work_point else None
    return replace(fitting, piece=_mirrored(fitting.piece), pose=pose, landing=landing, work_point=work_point)


def _mirrored_site(site: Site, main: Piece) -> Site:
    """Return the site in a building whose east and west have changed places."""
    pose = Pose(
        origin=vector(_MIRROR_IN_X * site.pose.place((sum(main.ends), 0, 0))),
        x=vector(-_MIRROR_IN_X * site.pose.x),
        z=vector(_MIRROR_IN_X * site.pose.z),
    )
    moved = _site_with_stations_moved(site, lambda x: sum(main.ends) - x)
    carried = tuple(replace(beam, direction=vector(_MIRROR_IN_X * beam.direction)) for beam in moved.carried)
    return replace(moved, pose=pose, work_points=moved.work_points[::-1], carried=carried)


def _site_with_stations_moved(site: Site, move: Callable[[float], float]) -> Site:
    def moved(point: Vector) -> Vector:
        return move(point[0]), point[1], point[2]

    return replace(
        site,
        work_points=tuple(map(moved, site.work_points)),
        floors=tuple(map(moved, site.floors)),
        base=moved(site.base) if site.base else None,
        carried=tuple(replace(beam, point=moved(beam.point)) for beam in site.carried),
    )


def _occupied_stretches(assembly: Assembly) -> list[Stretch]:
    """Return a stretch for each corner, hole, fitting, and edge that does not run along the piece."""
    occupied = [(hole.x, hole.x) for hole in assembly.main.holes]
    occupied += [_fitting_stretch(fitting) for fitting in assembly.fittings]
    for element in assembly.main.elements:
        for edge in element.outline.edges:
            start, end = edge.start.real, edge.end.real
            occupied.append((start, start))
            if edge.radius or abs((edge.end - edge.start).imag) > _NOISE:
                occupied.append((min(start, end), max(start, end)))
    return occupied


def _fitting_stretch(fitting: Fitting) -> Stretch:
    stations = fitting.pose.place(landmarks(fitting.piece)[:, :3])[:, 0]
    return tidy(float(stations.min())), tidy(float(stations.max()))


def _with_stations_moved(piece: Piece, move: Callable[[float], float], is_mirror: bool = False) -> Piece:
    """Return the piece with the x of every vertex and hole moved.

    Its slots run along or across it, and any bend runs its whole length, so neither needs turning.
    """
    if piece.barrel:
        return replace(piece, barrel=_barrel_with_stations_moved(piece.barrel, move, is_mirror))
    arc_sign = -1 if is_mirror else 1
    for element in piece.elements:
        vertices = [
            replace(vertex, x=tidy(move(vertex.x)), radius=tidy(arc_sign * vertex.radius))
            for vertex in element.outline.vertices
        ]
        holes = [replace(hole, x=tidy(move(hole.x))) for hole in element.holes]
        holes.sort(key=lambda hole: (hole.x, hole.q))
        piece = piece.edit(element.name, outline=Contour(tuple(vertices)), holes=tuple(holes))
    return piece


def _barrel_with_stations_moved(barrel: Barrel, move: Callable[[float], float], is_mirror: bool) -> Barrel:
    sense = -1 if is_mirror else 1
    ends = [replace(sawn, end=End(sense * sawn.end), tip=move(sawn.tip)) for sawn in barrel.ends]
    start, far = ends[::sense]
    holes = [replace(hole, x=tidy(move(hole.x))) for hole in barrel.holes]
    slots = [
        replace(slot, end=End(sense * slot.end), root=tidy(move(slot.root))) for slot in barrel.end_slots
    ]
    return Barrel(start=start, far=far, holes=tuple(holes), end_slots=tuple(slots))
