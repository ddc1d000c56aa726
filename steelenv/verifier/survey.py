"""Everything that can be learnt about a solid before it meets a key.

Meshing a face full of holes is slow. So plain drilled holes are read straight from the kernel,
and the solid is meshed with them filled. Any other hole is found in the mesh.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepTools import BRepTools_ReShape
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Cylinder, GeomAbs_Plane
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Iterator, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from steelenv.verifier.bores import Bore, find_bores
from steelenv.verifier.gates import Solid
from steelenv.verifier.mesh import Floats, Mesh, dot
from steelenv.verifier.topology import members
from steelenv.verifier.triangles import triangulate


@dataclass(frozen=True)
class Survey:
    solid: Solid
    shape: TopoDS_Shape
    """The solid with its plain holes filled."""
    mesh: Mesh
    directions: Floats
    bores: list[Bore]
    filled: int
    """How many of the bores, from the first, the mesh leaves out."""

    @cached_property
    def unfilled(self) -> "Survey":
        """For a placement in which a filled bore is no hole, and so must be measured as outline."""
        return survey(self.solid, fill=False)

    @cached_property
    def table(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The bores' ends, reaches, radii and wobbles."""
        ends, reaches, radii, wobbles = (
            np.array([getattr(bore, name) for bore in self.bores])
            for name in ("ends", "reach", "radius", "wobble")
        )
        return ends.reshape(-1, 2, 3), reaches.reshape(-1, 3), radii, wobbles

    def extents(self, axes: Floats) -> Floats:
        """The solid's least and greatest coordinate along each axis. An arc bulges past its chords."""
        both = np.concatenate([-axes, axes])
        reach = np.concatenate(
            [(part @ self.mesh.points.T).max(axis=1) for part in np.array_split(both, 1 + len(both) // 64)]
        )
        if len(self._arcs):
            centres, normals, middles, starts = self._arcs.transpose(1, 0, 2)
            radii = np.linalg.norm(middles, axis=1)
            in_plane = np.sqrt(np.maximum(1 - (both @ normals.T) ** 2, 0))
            on_arc = both @ middles.T >= in_plane * dot(starts, middles) / radii
            reach = np.maximum(
                reach, np.where(on_arc, both @ centres.T + radii * in_plane, -np.inf).max(axis=1)
            )
        return np.stack([-reach[: len(axes)], reach[len(axes) :]])

    @cached_property
    def _arcs(self) -> Floats:
        """For each circular edge: its centre, its normal, and the arms to its middle and its start."""
        arcs = []
        for edge in members(TopAbs_EDGE, self.shape) if self.mesh.curved.any() else ():
            curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
            if curve.Is3DCurve() and curve.GetType() == GeomAbs_Circle:
                circle, first, last = curve.Circle(), curve.FirstParameter(), curve.LastParameter()
                centre = circle.Location().XYZ()
                arms = ((curve.Value(at).XYZ() - centre).Coord() for at in ((first + last) / 2, first))
                arcs.append([centre.Coord(), circle.Axis().Direction().Coord(), *arms])
        return np.array(arcs)


def survey(solid: Solid, fill: bool = True) -> Survey:
    shape, plain = _fill_plain_holes(solid.shape) if fill else (solid.shape, [])
    mesh = triangulate(shape, solid.size, solid.volume)
    directions = mesh.directions(6)
    others = find_bores(mesh, directions)
    if plain and any(len(bore.plug) for bore in others):
        return survey(solid, fill=False)  # the plug may be a filled hole at the bottom of a counterbore
    return Survey(solid, shape, mesh, directions, plain + others, len(plain))


def _fill_plain_holes(shape: TopoDS_Shape) -> tuple[TopoDS_Shape, list[Bore]]:
    """Take out each cylinder that runs from a whole circle in one flat face to a whole circle in another."""
    circles = TopTools_IndexedMapOfShape()
    rims: dict[int, tuple[TopoDS_Shape, Floats, Floats]] = {}
    cylinders = []
    for face in members(TopAbs_FACE, shape):
        surface = BRepAdaptor_Surface(TopoDS.Face(face), False)
        sense = -1 if face.Orientation() == TopAbs_REVERSED else 1
        if surface.GetType() == GeomAbs_Cylinder:
            if surface.Cylinder().Direct() == (sense < 0):
                cylinders.append((face, surface.Cylinder().Radius()))
        elif surface.GetType() == GeomAbs_Plane and face.NbChildren() > 1:
            plane = surface.Plane()
            outward = np.array(plane.Axis().Direction().Coord()) * (sense if plane.Direct() else -sense)
            for wire in members(TopAbs_WIRE, face):
                if wire.NbChildren() == 1:
                    edge = TopoDS.Edge(TopoDS_Iterator(wire).Value())
                    curve = BRepAdaptor_Curve(edge)
                    if curve.GetType() == GeomAbs_Circle:
                        rims[circles.Add(edge)] = wire, np.array(curve.Circle().Location().Coord()), outward

    bores = []
    filler = BRepTools_ReShape()
    for face, radius in cylinders:
        edges = [
            e
            for e in members(TopAbs_EDGE, face)
            if not BRep_Tool.IsClosed_s(TopoDS.Edge(e), TopoDS.Face(face))
        ]
        numbers = [circles.FindIndex(edge) for edge in edges]
        if len(numbers) == 2 and all(numbers):
            (wire_a, a, out_a), (wire_b, b, out_b) = (rims[number] for number in numbers)
            if out_a @ (a - b) > 0 and out_b @ (b - a) > 0:  # a step's face looks into the bore
                bores.append(Bore(np.array([a, b]), radius))
                for part in (face, wire_a, wire_b):
                    filler.Remove(part)
    return filler.Apply(shape) if bores else shape, bores
