"""The gates that need no key, and the way that any gate stops a grade."""

from dataclasses import dataclass

import cadquery as cq
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from steelenv.verifier.topology import count, members, solids_in
from steelenv.verifier.verdict import near

MAX_FACES = 20_000
MAX_EDGES = 60_000
MAX_EXTENT = 100_000

Submission = cq.Workplane | cq.Shape | cq.Assembly | None


class GateError(Exception):
    def __init__(self, gate: str, reason: str) -> None:
        self.gate, self.reason = gate, reason


def stop(gate: str, reason: str) -> None:
    raise GateError(gate, reason)


@dataclass(frozen=True)
class Solid:
    """A submission that has passed the gates that need no key."""

    shape: TopoDS_Shape
    volume: float
    size: float
    """The longest side of its bounding box as posed."""


def admit(submission: Submission) -> Solid:
    solids = solids_in(submission)
    if not solids:
        stop("builds", "there is no submission" if submission is None else "the submission holds no solid")
    if len(solids) != 1:
        places = " and ".join(_place(solid) for solid in solids[:3])
        stop("single_solid", f"the submission holds {len(solids)} solids, {places}")
    shape = solids[0]
    for what, kind, most in (("faces", TopAbs_FACE, MAX_FACES), ("edges", TopAbs_EDGE, MAX_EDGES)):
        if count(kind, shape) > most:
            stop("valid_solid", f"the solid has {count(kind, shape):,} {what} (limit {most:,})")
    box = _box(shape)
    if box.IsVoid():
        stop("valid_solid", "the solid has no faces")
    size = max((box.CornerMax().XYZ() - box.CornerMin().XYZ()).Coord())
    if not size <= MAX_EXTENT:
        stop("valid_solid", f"the solid is {size:,.0f} mm across (limit {MAX_EXTENT:,})")
    analysis = BRepCheck_Analyzer(shape)
    if not analysis.IsValid():
        culprit = next((face for face in members(TopAbs_FACE, shape) if not analysis.IsValid(face)), shape)
        stop("valid_solid", f"the kernel finds the solid invalid, {_place(culprit)}")
    properties = GProp_GProps()
    BRepGProp.VolumeProperties_s(shape, properties)
    if not properties.Mass() > 0:
        stop("valid_solid", f"the solid's volume is {properties.Mass():.4g}: it is flat or inside out")
    if len(shells := members(TopAbs_SHELL, shape)) > 1:
        smallest = min(shells, key=lambda shell: _box(shell).SquareExtent())
        stop("valid_solid", f"the solid has a sealed cavity, {_place(smallest)}")
    return Solid(shape, properties.Mass(), size)


def openings(solid: Solid) -> int:
    """How many passages run right through the solid: its genus, by Euler's formula."""
    vertices, wires, faces = (count(kind, solid.shape) for kind in (TopAbs_VERTEX, TopAbs_WIRE, TopAbs_FACE))
    edges = sum(not BRep_Tool.Degenerated_s(TopoDS.Edge(edge)) for edge in members(TopAbs_EDGE, solid.shape))
    return 1 - (vertices - edges + 2 * faces - wires) // 2


def _box(shape: TopoDS_Shape) -> Bnd_Box:
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    return box


def _place(shape: TopoDS_Shape) -> str:
    box = _box(shape)
    if box.IsVoid() or box.IsOpen():
        return "without bounds"
    x, y, z = ((box.CornerMin().XYZ() + box.CornerMax().XYZ()) / 2).Coord()
    return near(x=x, y=y, z=z)
