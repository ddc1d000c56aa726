"""Drills a member with the holes that an IFC model gives as parts of its bolts.

Tekla can export members undrilled. Each bolt then has a prism for its hole in each ply, beside its shank,
head, washers and nut. A hole is told from those by lying in the steel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from steelenv.cad.programs.kernel import cq  # isort: split

import numpy as np
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.gp import gp_Lin, gp_Pnt
from OCP.IntCurvesFace import IntCurvesFace_ShapeIntersector
from OCP.TopAbs import TopAbs_IN

from steelenv.errors import InputError
from steelenv.verifier.geometry.arrays import Floats

_TOLERANCE = 0.01
_MOST_PROUD, _MOST_PROUD_SHARE = 3, 0.2
"""A hole's prism stands out of the steel by less than both of these. A shank or a washer stands further."""
_OVERRUN_SHARE = 0.25
"""The drill runs on by this share at each end, as a tapered flange may be thinner than a parallel one."""
_SIDE_EDGES = 4
_NUT_CORNERS = 6
"""A prism with more corners, all on one circle, is a round hole that has been exported in facets."""
_SUNK = 0.1
"""A bolt whose corners lie further than this within the steel has a countersunk head."""

SUNK_HEAD = "bolt heads are sunk into it, but the model gives no countersinks, so its key has plain holes"


@dataclass(frozen=True)
class _Prism:
    base: cq.Face
    start: cq.Vector
    axis: cq.Vector
    """It runs from the middle of the base to the middle of the other end."""


class Bolts:
    """Bolts holds every part of a model's bolts."""

    def __init__(self, parts: Sequence[cq.Shape]) -> None:
        self._parts = parts
        self._boxes = np.array([_box(part) for part in parts]).reshape(-1, 2, 3)
        self._prisms: dict[int, _Prism | None] = {}

    def drill(self, solid: cq.Shape) -> cq.Shape:
        """Return the solid with its holes."""
        classifier = BRepClass3d_SolidClassifier(solid.wrapped)
        drills = [
            _drill_of(prism, classifier)
            for index in self._near(solid)
            if (prism := self._prism(index)) and _lies_in_steel(prism, classifier)
        ]
        return solid.cut(*drills).clean() if drills else solid

    def check(self, drilled: cq.Shape) -> str:
        """Return a warning if a member lacks countersinks, and raise `InputError` if it lacks a hole."""
        intersector = IntCurvesFace_ShapeIntersector()
        intersector.Load(drilled.wrapped, _TOLERANCE)
        classifier = BRepClass3d_SolidClassifier(drilled.wrapped)
        warning = ""
        for index in self._near(drilled):
            part, prism = self._parts[index], self._prism(index)
            start, axis = (prism.start, prism.axis) if prism else _axis_of(part)
            if axis.Length > _TOLERANCE:
                intersector.Perform(gp_Lin(start.toPnt(), axis.toDir()), _TOLERANCE, axis.Length - _TOLERANCE)
                if intersector.NbPnt() > 1:
                    raise InputError("a bolt passes through it where the model has no hole; export the holes")
            if not (warning or prism) and _is_sunk(part, drilled, classifier):
                warning = SUNK_HEAD
        return warning

    def _near(self, solid: cq.Shape) -> list[int]:
        low, high = _box(solid)
        overlaps = (self._boxes[:, 0] < high - _TOLERANCE) & (self._boxes[:, 1] > low + _TOLERANCE)
        return list(np.flatnonzero(overlaps.all(axis=1)))

    def _prism(self, index: int) -> _Prism | None:
        if index not in self._prisms:
            self._prisms[index] = _as_prism(self._parts[index])
        return self._prisms[index]


def _box(shape: cq.Shape) -> Floats:
    box = shape.BoundingBox()
    return np.array([(box.xmin, box.ymin, box.zmin), (box.xmax, box.ymax, box.zmax)])


def _as_prism(part: cq.Shape) -> _Prism | None:
    """Return a part as a prism, if it is one: a round or slotted hole, a shank, a washer or a nut."""
    flats = [face for face in part.Faces() if face.geomType() == "PLANE"]
    # The sides of a prism are rectangles, and its ends are not.
    ends = [face for face in flats if [edge.geomType() for edge in face.Edges()] != ["LINE"] * _SIDE_EDGES]
    if len(ends) != 2 or abs(ends[0].Area() - ends[1].Area()) > _TOLERANCE * ends[0].Area():
        return None
    if len(part.Faces()) > len(ends) + len(ends[0].Edges()):
        return None
    start = ends[0].Center()
    return _Prism(base=ends[0], start=start, axis=ends[1].Center() - start)


def _axis_of(bolt: cq.Shape) -> tuple[cq.Vector, cq.Vector]:
    """Return one end of a bolt that is all one part, and the step to the other, square to its head."""
    head = max(bolt.Faces(), key=lambda face: (len(face.Edges()) != _SIDE_EDGES, face.Area()))
    centre, normal = head.Center(), head.normalAt()
    heights = [(vertex.Center() - centre).dot(normal) for vertex in bolt.Vertices()]
    return centre + normal * min(heights), normal * (max(heights) - min(heights))


def _lies_in_steel(prism: _Prism, classifier: BRepClass3d_SolidClassifier) -> bool:
    proud = min(_MOST_PROUD / prism.axis.Length, _MOST_PROUD_SHARE)
    return all(_is_inside(classifier, prism.start + prism.axis * share) for share in (0.5, proud, 1 - proud))


def _drill_of(prism: _Prism, classifier: BRepClass3d_SolidClassifier) -> cq.Shape:
    """Return what a hole takes out. The drill does not run on at the floor of a blind hole."""
    overrun = prism.axis * _OVERRUN_SHARE
    start, end = prism.start, prism.start + prism.axis
    if not _is_inside(classifier, start - overrun):
        start -= overrun
    if not _is_inside(classifier, end + overrun):
        end += overrun
    path = end - start
    radii = [(vertex.Center() - prism.start).Length for vertex in prism.base.outerWire().Vertices()]
    if len(radii) > _NUT_CORNERS and max(radii) - min(radii) < _TOLERANCE:
        return cq.Solid.makeCylinder(max(radii), path.Length, start, path)
    return cq.Solid.extrudeLinear(prism.base.outerWire().translate(start - prism.start), [], path)


def _is_inside(classifier: BRepClass3d_SolidClassifier, point: cq.Vector) -> bool:
    classifier.Perform(gp_Pnt(*point.toTuple()), _TOLERANCE)
    return bool(classifier.State() == TopAbs_IN)


def _is_sunk(part: cq.Shape, solid: cq.Shape, classifier: BRepClass3d_SolidClassifier) -> bool:
    inside = (vertex for vertex in part.Vertices() if _is_inside(classifier, vertex.Center()))
    return any(solid.Shells()[0].distance(vertex) > _SUNK for vertex in inside)
