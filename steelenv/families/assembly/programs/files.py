"""Makes a key's STEP files and its reference, from its NC1 texts or from a user's own STEP file."""

import io
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cadquery as cq
import numpy as np
from OCP.gp import gp_Trsf

from steelenv.cad.programs.step_files import solids_of_step, step_text
from steelenv.drawings.prisms import flat_faces
from steelenv.families.assembly.contacts.comparison import Reference
from steelenv.families.assembly.contacts.kit import PartKind
from steelenv.families.assembly.contacts.verdict import Rules
from steelenv.families.assembly.keys import REFERENCE, AssemblyKey, Placing, rows_of
from steelenv.families.assembly.solids import FILES_BREP, PLACED, REFERENCE_BREP
from steelenv.jobs.likeness import quarter_turns
from steelenv.nc1.reader import parse_nc1
from steelenv.oracle.source import oracle_source
from steelenv.steel.assembly import Floats, Pose, vector
from steelenv.steel.forming import Formed
from steelenv.steel.piece import Piece
from steelenv.verifier.geometry.arrays import cross
from steelenv.verifier.geometry.topology import solids_in

_MOST_FLAT_DIRECTIONS = 6
"""A piece is laid square to two of its largest faces, which are sought among so many directions."""
_WELL_APART = 0.6
"""Two directions fix a frame if their cosine is under this. One of any three principal axes always is."""
_SQUARE = 1e-6
"""Two directions are square to each other if their cosine is under this."""
_SAME_LENGTH_MM = 0.3
"""Sides that differ by less, as a mesh's may, are equally fit to lie along X."""


@dataclass(frozen=True, kw_only=True)
class _Solids:
    files: dict[str, cq.Shape]
    placed: list[Placing]
    reference: cq.Shape


class _Frame(NamedTuple):
    """The axes of a piece's file, and the middle of its box, both about the piece's own centre."""

    axes: Floats
    middle: Floats


def files_of(key: AssemblyKey) -> dict[str, bytes]:
    """Return all the files that the cache keeps for the key."""
    solids = _from_nc1(key) if key.reference is None else _from_step(key.reference, key.rules)
    files = {f"{name}.step": step_text(shape) for name, shape in solids.files.items()}
    in_order = [solids.files[name] for name in sorted(solids.files)]
    return files | {
        REFERENCE_BREP: _brep_text(solids.reference),
        FILES_BREP: _brep_text(cq.Compound.makeCompound(in_order)),
        PLACED: json.dumps(rows_of(solids.placed)).encode(),
    }


def solid_of(piece: Piece) -> cq.Shape:
    """Return the piece as it reaches the fitter, so a bent plate is formed."""
    if piece.bends:
        return _formed(piece)
    names: dict[str, Any] = {}
    exec(oracle_source(piece), names)
    return cq.Shape.cast(solids_in(names["result"])[0])


def location(pose: Pose) -> cq.Location:
    move = gp_Trsf()
    move.SetValues(*np.column_stack([pose.axes.T, pose.origin]).ravel().tolist())
    move.SetScaleFactor(1)  # Rounded axes would leave it a hair off.
    return cq.Location(move)


def _from_nc1(key: AssemblyKey) -> _Solids:
    solids = {mark: solid_of(parse_nc1(text.encode())) for mark, text in key.pieces.items()}
    files = {
        name: _together(_moved_for_good(solids[mark], pose) for mark, pose in pieces)
        for name, pieces in key.files.items()
    }
    reference = _together(solids[solid.mark].moved(location(solid.pose)) for solid in key.solids())
    return _Solids(files=files, placed=list(key.placed), reference=reference)


def _from_step(text: bytes, rules: Rules) -> _Solids:
    """Take a user's assembly apart, into one file for each different piece, largest first."""
    Path(REFERENCE).write_bytes(text)
    solids = solids_of_step(REFERENCE)
    reference = Reference(solids, rules)
    rng = random.Random(len(text))
    kinds = sorted(reference.kit.kinds, key=lambda kind: -round(kind.form.volume, 3))
    names = {kind: f"part{number}" for number, kind in enumerate(kinds, 1)}
    frames = {kind: _file_frame(kind, rng) for kind in kinds}

    files = {}
    for kind, (axes, middle) in frames.items():
        pose = Pose(origin=vector(kind.form.centre + middle), x=vector(axes[0]), z=vector(axes[2]))
        files[names[kind]] = _moved_for_good(cq.Shape.cast(kind.form.solid), Pose().seen_from(pose))
    placed = []
    for part in reference.parts:
        axes, middle = frames[part.kind]
        x, _, z = axes @ part.rotation
        placed.append(
            Placing(names[part.kind], Pose(origin=vector(part.place(middle)), x=vector(x), z=vector(z)))
        )
    return _Solids(files=files, placed=placed, reference=_together(map(cq.Shape.cast, solids)))


def _file_frame(kind: PartKind, rng: random.Random) -> _Frame:
    """Choose at random among the frames that are square to the largest faces and have the length along X."""
    mesh, principal_axes = kind.mesh, kind.form.axes
    normals = [] if mesh.curved.all() else list(mesh.directions(_MOST_FLAT_DIRECTIONS))
    first = normals[0] if normals else principal_axes[0]
    square = [normal for normal in normals if abs(normal @ first) < _SQUARE]
    apart = [direction for direction in (*normals, *principal_axes) if abs(direction @ first) < _WELL_APART]
    second = (square or apart)[0]
    third = cross(first, second) / np.linalg.norm(cross(first, second))

    frames = [turn @ np.array([first, cross(third, first), third]) for turn in quarter_turns()]
    lengths = [float(np.ptp(mesh.points @ axes[0])) for axes in frames]
    least = max(lengths) - _SAME_LENGTH_MM
    axes = rng.choice([axes for axes, length in zip(frames, lengths, strict=True) if length > least])
    points = mesh.points @ axes.T
    return _Frame(axes=axes, middle=(points.min(axis=0) + points.max(axis=0)) / 2 @ axes)


def _formed(piece: Piece) -> cq.Shape:
    """Return a plate with one square bend, with its first leg flat and its second upright."""
    shape = Formed.of(piece)
    thickness, inner = shape.thickness, shape.radius
    outer = inner + thickness
    profile = (
        cq.Workplane("YZ")
        .lineTo(shape.first - outer, 0)
        .radiusArc((shape.first, outer), -outer)
        .lineTo(shape.first, shape.second)
        .lineTo(shape.first - thickness, shape.second)
        .lineTo(shape.first - thickness, outer)
        .radiusArc((shape.first - outer, thickness), inner)
        .lineTo(0, thickness)
    )
    solid: cq.Shape = profile.close().extrude(piece.length).findSolid()

    drills = []
    legs = cq.Workplane("XY"), cq.Workplane("XZ", origin=(0, shape.first, 0))
    for leg, (_, element) in zip(legs, flat_faces(piece), strict=True):
        for hole in element.holes:
            centre = cq.Workplane(leg.plane).moveTo(hole.x, hole.q)
            if hole.travel:
                sketch = centre.slot2D(hole.diameter + hole.travel, hole.diameter, hole.angle)
            else:
                sketch = centre.circle(hole.diameter / 2)
            drills.append(sketch.extrude(thickness).findSolid())
    if drills:
        solid = solid.cut(*drills)
    return solid.Solids()[0]


def _moved_for_good(shape: cq.Shape, pose: Pose) -> cq.Shape:
    """Move the geometry itself, since a location would show the solid's own frame in its file."""
    return shape.transformShape(cq.Matrix(location(pose).wrapped.Transformation()))


def _together(solids: Iterable[cq.Shape]) -> cq.Shape:
    first, *others = solids
    return cq.Compound.makeCompound([first, *others]) if others else first


def _brep_text(shape: cq.Shape) -> bytes:
    file = io.BytesIO()
    shape.exportBrep(file)
    return file.getvalue()
