"""From the kernel's faces to a mesh."""

import math

import cadquery as cq
import numpy as np
import shapely
from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.IMeshTools import IMeshTools_Parameters
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from steelenv.verifier.gates import stop
from steelenv.verifier.mesh import SAG, Floats, Indices, Mesh, frame_about
from steelenv.verifier.topology import members

Node = tuple[float, float, float]
Corners = tuple[int, int, int]


def triangulate(shape: TopoDS_Shape, size: float, volume: float, rough: bool = False) -> Mesh:
    """Mesh a copy, so that the submission gains no triangles and any it has are ignored.

    A rough mesh is good enough for a picture.
    """
    shape = BRepBuilderAPI_Copy(shape, False, False).Shape()
    settings = IMeshTools_Parameters()
    settings.Deflection, settings.DeflectionInterior = sags(size, volume, rough)
    settings.Angle = settings.AngleInterior = 0.6
    BRepMesh_IncrementalMesh(shape, settings)

    faces = members(TopAbs_FACE, shape)
    patches = [_meshed(face) or _hairlined(cq.Face(face)) for face in faces]
    mesh = _joined(faces, patches)
    if _is_torn(mesh):
        # At a hairline the kernel may also mesh past a face's edge, and say nothing.
        areas = np.bincount(mesh.faces, mesh.areas, len(faces))
        for index, face in enumerate(map(cq.Face, faces)):
            if face.geomType() == "PLANE" and abs(face.Area() - areas[index]) > 0.5 + 1e-3 * face.Area():
                patches[index] = _hairlined(face)
        mesh = _joined(faces, patches)
    return mesh


def sags(size: float, volume: float, rough: bool) -> tuple[float, float]:
    """How far a mesh may stray from an edge, and from within a face."""
    scale = max(5.0 if rough else 1.0, coarseness(volume))
    # Only a face curved both ways has inner points; a large one would need millions at full precision.
    return SAG * scale, min(max(SAG, size * 1e-4), 0.2) * scale


def coarseness(volume: float) -> float:
    """Past ten cubic metres it is no steel piece, and need not be measured like one."""
    return max(1.0, math.sqrt(abs(volume) / 1e10))


def _joined(faces: list[TopoDS_Shape], patches: list[tuple[list[Node], list[Corners]]]) -> Mesh:
    owners = np.repeat(np.arange(len(faces)), [len(corners) for _, corners in patches])
    if not len(owners):
        stop("valid_solid", "the solid is too small to measure")
    starts = np.cumsum([-1, *(len(nodes) for nodes, _ in patches)])
    triangles = np.array([corner for _, corners in patches for corner in corners]) + starts[owners, None]
    flipped = np.array([face.Orientation() == TopAbs_REVERSED for face in faces])
    triangles = np.where(flipped[owners, None], triangles[:, ::-1], triangles)
    return _welded(np.array([node for nodes, _ in patches for node in nodes]), triangles, owners)


def _is_torn(mesh: Mesh) -> bool:
    """Whether some side of a triangle is not also another's."""
    sides = np.sort(mesh.sides)
    return len(sides) % 2 == 1 or bool((sides[::2] != sides[1::2]).any())


def _meshed(face: TopoDS_Shape) -> tuple[list[Node], list[Corners]] | None:
    """The kernel's nodes for a face, and its triangles, which count them from 1."""
    location = TopLoc_Location()
    patch = BRep_Tool.Triangulation_s(TopoDS.Face(face), location)
    if patch is None:
        return None
    points = [patch.Node(index + 1) for index in range(patch.NbNodes())]
    if not location.IsIdentity():
        move = location.Transformation()
        points = [point.Transformed(move) for point in points]
    return [point.Coord() for point in points], [
        patch.Triangle(i + 1).Get() for i in range(patch.NbTriangles())
    ]


def _hairlined(face: cq.Face) -> tuple[list[Node], list[Corners]]:
    """The kernel gives up on a valid face whose edges all but touch, as where two mitres barely differ."""
    if face.Area() < 0.05:
        return [], []
    if face.geomType() != "PLANE":
        stop("valid_solid", "the kernel cannot mesh one of the solid's faces")
    sense = -1 if face.wrapped.Orientation() == TopAbs_REVERSED else 1
    frame = frame_about(sense * np.array(face.normalAt().toTuple()))
    edges = [np.array([point.toTuple() for point in edge.sample(SAG)[0]]) @ frame.T for edge in face.Edges()]
    closed = [
        np.vstack([p, p[:1]]) if edge.IsClosed() else p for edge, p in zip(face.Edges(), edges, strict=True)
    ]
    area = shapely.build_area(
        shapely.union_all([shapely.LineString(p[:, :2]) for p in closed], grid_size=1e-7)
    )
    triangles = shapely.get_parts(shapely.orient_polygons(shapely.constrained_delaunay_triangles(area)))
    flat = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    nodes = np.insert(flat, 2, edges[0][0, 2], axis=1) @ frame
    return list(map(tuple, nodes)), [(i + 1, i + 2, i + 3) for i in range(0, len(nodes), 3)]


def _welded(nodes: Floats, triangles: Indices, faces: Indices) -> Mesh:
    cells = np.rint(nodes * 1e6).astype(np.int64).view("V24").ravel()
    _, first, merged = np.unique(cells, return_index=True, return_inverse=True)
    points, triangles = nodes[first], merged[triangles]
    mesh = Mesh.of(points, triangles, faces)
    if not mesh.areas.any():
        stop("valid_solid", "the solid is too small to measure")
    return mesh
