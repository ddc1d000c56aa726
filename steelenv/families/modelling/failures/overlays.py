"""These functions draw a key, alone or under a solid that is placed as the verifier placed it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import cadquery as cq
import numpy as np
import shapely
from shapely import Geometry

from steelenv.families.modelling.failures.faces import EMPTY_AREA, body_of, mid_section, section_at
from steelenv.families.modelling.failures.hypotheses import key_box
from steelenv.families.modelling.failures.round_overlays import RoundSections
from steelenv.render.flat_views import FlatView, Zoom, plan_sheet
from steelenv.steel.piece import Piece
from steelenv.steel.plan import footprint
from steelenv.steel.section import Slab
from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.search import fit_round
from steelenv.verifier.gates import GateError
from steelenv.verifier.geometry.arrays import AXIS, Floats
from steelenv.verifier.geometry.mesh import Mesh
from steelenv.verifier.geometry.topology import solids_in
from steelenv.verifier.grade import grade, inspect
from steelenv.verifier.key.body import KeyBody
from steelenv.verifier.placement.surfaces import find_surfaces
from steelenv.verifier.results import Measurement, PieceResult, limits_of, whole_millimetres
from steelenv.verifier.search import best_placement
from steelenv.verifier.several import pair
from steelenv.verifier.solid.kernel_mesh import triangulate

# A zoom's reach is from its centre to its side, in millimetres. These are chosen for the look.
_LEAST_REACH = 25.0
_MOST_REACH = 200.0
_REACH_PER_DEVIATION = 1.3
_REACH_PER_HOLE_SIZE = 0.75
_REACH_PER_DIAGONAL = 0.6  # of a loose solid
_SECTION_REACH_PER_DEVIATION = 4
_SECTION_MARGIN = 6

_HOLE_COUNT_DEVIATION = 20.0
"""In choosing the worst check, a missing or extra hole counts as this far off: a common hole's size."""
_SLIVER = 0.05
"""A difference between two plans that is under twice this wide is only the mesh's error."""
_SECTION_OFFSETS = (0, -0.3, 0.3)
"""A deviation's point may lie in the very end of what is wrong, so sections are tried on each side of it."""
_MOST_SOLIDS = 40
"""No more solids than this are meshed and drawn."""
_NO_TOLERANCE = 0.01
_FAR = 1e5

_HOLE_CHECKS = ("hole_count", "hole_diameters", "hole_positions")


@dataclass(frozen=True)
class _PlacedSolid:
    """This says how a solid is laid on its key, and what it fails there."""

    rotation: Floats
    shift: Floats
    slabs: Sequence[Slab]
    """The key's slabs, moved to where the solid has them."""
    checks: list[Measurement]
    gate_caption: str = ""
    """The gate that it failed, and why."""
    gate_point: Floats | None = None
    """Where it failed the gate, if that is known."""
    gate_reach: float = _LEAST_REACH


@dataclass(frozen=True)
class _CrossSections:
    """This cuts across a key, and across any meshes that lie on it."""

    slabs: Sequence[Slab]
    plans: list[Geometry]
    """The key's steel in each slab."""
    meshes: list[Mesh]

    def at(self, x: float) -> FlatView:
        strips = [EMPTY_AREA]
        line = shapely.LineString([(x, -_FAR), (x, _FAR)])
        for slab, plan in zip(self.slabs, self.plans, strict=True):
            crossings = shapely.get_parts(plan & line)
            for _, low_q, _, high_q in shapely.bounds(crossings[shapely.length(crossings) > 0]):
                _, y0, z0 = slab.point(0, low_q, slab.low)
                _, y1, z1 = slab.point(0, high_q, slab.high)
                strips.append(shapely.box(y0, z0, y1, z1))
        built = [section_at(mesh, axes=[1, 2, 0], level=x) for mesh in self.meshes]
        return FlatView(
            title=f"Section at x={x:.0f}: y to the right, z up",
            key=shapely.union_all(strips),
            built=shapely.union_all([EMPTY_AREA, *built]),
            station=x,
        )


def key_picture(piece: Piece) -> bytes:
    """Return an SVG of a key alone."""
    heading = f"Key of {piece.mark}: {piece.section.name}, {piece.length:.2f} mm long"
    if piece.barrel:
        sections = RoundSections.of(piece, meshes=[])
        return plan_sheet(heading, list(sections.lengthwise().values()), sections.at(_plain_station(piece)))
    body = body_of(piece)
    plans = _drilled_plans(body)
    views = [_plan_view(slab, plan, meshes=[]) for slab, plan in zip(body.slabs, plans, strict=True)]
    section = _CrossSections(slabs=body.slabs, plans=plans, meshes=[]).at(_plain_station(piece))
    return plan_sheet(heading, views, section)


def overlays(shape: cq.Shape, pieces: Sequence[Piece], tier: str, wants_list: bool) -> dict[int, bytes]:
    """Return an overlay for each piece that has a solid, under the piece's number, counting from 1."""
    limits = limits_of(tier)
    if not wants_list:
        return {1: overlay(shape, pieces[0], limits)}
    solids = [cq.Shape.cast(solid) for solid in solids_in(shape)]
    paired = pair([inspect(solid) for solid in solids], list(pieces), limits)
    return {
        int(piece_index) + 1: overlay(solids[solid_index], pieces[piece_index], limits)
        for piece_index, (solid_index, _) in sorted(paired.items())
    }


def overlay(shape: cq.Shape, piece: Piece, limits: Limits) -> bytes:
    """Return an SVG of a shape over its key. Of several solids, the largest is placed and the rest follow."""
    solids = sorted(map(cq.Shape.cast, solids_in(shape)), key=lambda solid: -solid.Volume())
    placed = _place(solids[0], piece, limits)
    if len(solids) > 1:
        placed = _pointing_at_loose_solid(placed, solids)
    meshes = [mesh.moved(placed.rotation, placed.shift) for mesh in _meshes(solids)]
    if piece.barrel:
        views, section, zoom = _round_views(placed, RoundSections.of(piece, meshes))
    else:
        body = body_of(piece)
        plans = _drilled_plans(body)
        views = [_plan_view(slab, plan, meshes) for slab, plan in zip(placed.slabs, plans, strict=True)]
        sections = _CrossSections(slabs=body.slabs, plans=plans, meshes=meshes)
        section, zoom = _section_and_zoom(placed, views, sections, piece)
    how = "in the verifier's frame" if placed.checks else "as it was built"
    return plan_sheet(f"{piece.mark}: key in grey, submission in blue, {how}", views, section, zoom)


# Placing the solid


def _place(solid: cq.Shape, piece: Piece, limits: Limits) -> _PlacedSolid:
    """Lay a solid on its key. The verifier places no unsound one, so that only moves to the key's corner."""
    analysis = inspect(solid)
    if isinstance(analysis, PieceResult):
        box, point = solid.BoundingBox(), _gate_point(analysis)
        shift = key_box(piece)[0] - (box.xmin, box.ymin, box.zmin)
        return _PlacedSolid(
            rotation=np.eye(3),
            shift=shift,
            slabs=piece.section.slabs,
            checks=[],
            gate_caption=f"{analysis.gate}: {analysis.reason}",
            gate_point=None if point is None else point + shift,
        )
    if piece.barrel:
        fit = fit_round(analysis, piece, limits)
        placed = _PlacedSolid(
            rotation=fit.rotation, shift=fit.shift, slabs=(), checks=list(fit.checks.values())
        )
        may_fail_a_gate = bool(fit.pockets or not fit.drilling.holes)
    else:
        body = body_of(piece)
        best = best_placement(analysis, body, limits)
        assert best.placement
        rotation, shift = best.placement
        slabs = find_surfaces(analysis.mesh, rotation, analysis.extents(rotation), body).slabs(
            body.slabs, shift
        )
        placed = _PlacedSolid(rotation=rotation, shift=shift, slabs=slabs, checks=list(best.checks.values()))
        may_fail_a_gate = bool(best.pockets or not analysis.bores)
    if may_fail_a_gate:
        verdict = grade(analysis, piece, limits)
        if verdict.gate:
            caption = f"{verdict.gate}: {verdict.reason}"
            return replace(placed, gate_caption=caption, gate_point=_gate_point(verdict))
    return placed


def _gate_point(verdict: PieceResult) -> Floats | None:
    """Return the point at which a gate failed, if it has one. It is rounded, to agree with the caption."""
    if verdict.at is None:
        return None
    return np.array([whole_millimetres(coordinate) for coordinate in verdict.at], float)


def _pointing_at_loose_solid(placed: _PlacedSolid, largest_first: list[cq.Shape]) -> _PlacedSolid:
    box = largest_first[1].BoundingBox()
    return replace(
        placed,
        gate_caption=f"single_solid: this is the second largest of {len(largest_first)} solids",
        gate_point=placed.rotation @ box.center.toTuple() + placed.shift,
        gate_reach=min(_REACH_PER_DIAGONAL * box.DiagonalLength, _MOST_REACH),
    )


# Choosing where to zoom


def _section_and_zoom(
    placed: _PlacedSolid, views: list[FlatView], sections: _CrossSections, piece: Piece
) -> tuple[FlatView, Zoom | None]:
    """Return the cross-section to show, and a zoom on the failed gate or else on the worst deviation."""
    if placed.gate_point is not None:
        x, y, z = placed.gate_point.tolist()
        section = sections.at(x)
        return section, Zoom(
            view=section, centre=(y, z), reach=placed.gate_reach, caption=placed.gate_caption
        )
    failed = [check for check in placed.checks if not check.passed and math.isfinite(check.measured)]
    if not failed:
        return sections.at(_plain_station(piece)), None
    # A check that has a point is better to zoom on than any that has none.
    worst = max(failed, key=lambda check: (check.at is not None, _deviation(check)))
    section, zoom = _zoom_on(worst, placed.slabs, views, sections, piece)
    return section, replace(zoom, caption=placed.gate_caption or zoom.caption)


def _round_views(
    placed: _PlacedSolid, sections: RoundSections
) -> tuple[list[FlatView], FlatView, Zoom | None]:
    """Return a round piece's lengthwise sections, its cross-section, and a zoom on what is worst."""
    views, plain = sections.lengthwise(), _plain_station(sections.piece)
    failed = [check for check in placed.checks if not check.passed and math.isfinite(check.measured)]
    worst = max(failed, key=lambda check: (check.at is not None, _deviation(check)), default=None)
    if placed.gate_point is not None:
        point, reach, caption = placed.gate_point.tolist(), placed.gate_reach, placed.gate_caption
    elif worst and worst.at:
        point, caption = worst.at, placed.gate_caption or str(worst)
        reach = min(max(_REACH_PER_DEVIATION * _deviation(worst), _LEAST_REACH), _MOST_REACH)
    else:
        return list(views.values()), sections.at(plain), None
    turn, view, centre = sections.through(point, reach)
    zoom = Zoom(view=views.setdefault(turn, view), centre=centre, reach=reach, caption=caption)
    start, end = sections.piece.ends
    # A section exactly at an end may hold no steel.
    return list(views.values()), sections.at(min(max(point[0], start + 1), end - 1)), zoom


def _zoom_on(
    check: Measurement, slabs: Sequence[Slab], views: list[FlatView], sections: _CrossSections, piece: Piece
) -> tuple[FlatView, Zoom]:
    """Return the cross-section through a failed check, and a zoom in whichever view shows it best."""
    index = 0 if check.element is None else [slab.name for slab in slabs].index(check.element)
    slab, view, caption = slabs[index], views[index], str(check)
    if check.at is None:  # a whole element is too thick, or out of place
        section = sections.at(_plain_station(piece))
        low, high = slab.span
        # Three quarters of the way across is clear of both the web and the toe.
        _, y, z = slab.point(0, 0.25 * low + 0.75 * high, slab.middle)
        reach = max(slab.thickness, _REACH_PER_DEVIATION * check.measured)
        return section, Zoom(view=section, centre=(y, z), reach=reach, caption=caption)

    x, y, z = check.at
    in_plan = (x, check.at[AXIS[slab.across]])
    reach = _REACH_PER_DEVIATION * check.measured + _REACH_PER_HOLE_SIZE * _hole_size(piece, check)
    reach = min(max(reach, _LEAST_REACH), _MOST_REACH)
    if check.name in _HOLE_CHECKS:
        shows_in_plan = True
    elif check.element is None:  # an end or a side of the whole piece is out of place
        shows_in_plan = check.axis == "x"
    else:
        shows_in_plan = check.name != "thickness" and _plans_differ(view, in_plan, check.measured + 1)
    if shows_in_plan:
        return sections.at(x), Zoom(view=view, centre=in_plan, reach=reach, caption=caption)

    nearby = [sections.at(x + offset) for offset in _SECTION_OFFSETS]
    section = max(nearby, key=lambda each: each.key.symmetric_difference(each.built).area)
    reach = min(reach, _SECTION_REACH_PER_DEVIATION * check.measured + _SECTION_MARGIN)
    return section, Zoom(view=section, centre=(y, z), reach=reach, caption=caption)


def _plans_differ(view: FlatView, point: tuple[float, float], radius: float) -> bool:
    """Return whether the key and the solid differ by more than a sliver, within a radius of a point."""
    difference = view.key.symmetric_difference(view.built) & shapely.Point(point).buffer(radius)
    return not difference.buffer(-_SLIVER).is_empty


def _deviation(check: Measurement) -> float:
    """Return how far off a check is, in millimetres."""
    return _HOLE_COUNT_DEVIATION if check.name == "hole_count" else check.measured


def _hole_size(piece: Piece, check: Measurement) -> float:
    """Return the overall length of the key's hole that a check points at, or 0 if it is about no hole."""
    point = check.at
    if not (point and check.name in _HOLE_CHECKS and piece.holes):
        return 0
    holes = [
        (math.dist(slab.point(hole.x, hole.q, slab.middle), point), hole)
        for slab, element in piece.placed()
        for hole in element.holes
    ]
    _, nearest = min(holes, key=lambda entry: entry[0])
    return nearest.diameter + nearest.travel


def _plain_station(piece: Piece) -> float:
    """Return the x in the middle of the longest stretch that has no corner or hole."""
    contours = [contour for element in piece.elements for contour in element.contours]
    corners = [vertex.x for contour in contours for vertex in contour.vertices]
    if piece.barrel:
        corners += [slot.root for slot in piece.barrel.end_slots]
    stations = np.unique([*piece.ends, *corners, *(hole.x for hole in piece.holes)])
    longest = np.diff(stations).argmax()
    return float((stations[longest] + stations[longest + 1]) / 2)


# Drawing the views


def _meshes(solids: list[cq.Shape]) -> list[Mesh]:
    """Return a mesh of each solid that can be meshed."""
    meshes = []
    for solid in solids[:_MOST_SOLIDS]:
        with suppress(GateError):
            meshes.append(triangulate(solid.wrapped, solid.BoundingBox().DiagonalLength, solid.Volume()))
    return meshes


def _drilled_plans(body: KeyBody) -> list[Geometry]:
    """Return the key's steel at the mid-thickness of each slab, with its holes cut out."""
    plans = []
    for index, (slab, part) in enumerate(body.placed):
        holes = shapely.union_all([EMPTY_AREA, *map(footprint, part.holes)])
        plans.append(body.greatest_plan(index, slab.middle, _NO_TOLERANCE) - holes)
    return plans


def _plan_view(slab: Slab, key_plan: Geometry, meshes: list[Mesh]) -> FlatView:
    name = slab.name[0].upper() + slab.name[1:]  # `capitalize` would turn "leg A" into "Leg a"
    return FlatView(
        title=f"{name} at mid-thickness: x to the right, {slab.across} up",
        key=key_plan,
        built=shapely.union_all([EMPTY_AREA, *(mid_section(mesh, slab) for mesh in meshes)]),
    )
