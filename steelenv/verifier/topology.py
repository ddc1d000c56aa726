"""Walking the kernel's shapes without CadQuery's wrappers, which cost more than the walk."""

from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape


def members(kind: TopAbs_ShapeEnum, *shapes: TopoDS_Shape) -> list[TopoDS_Shape]:
    """Each sub-shape of that kind, once."""
    found = _gather(kind, *shapes)
    return [found.FindKey(index + 1) for index in range(found.Extent())]


def count(kind: TopAbs_ShapeEnum, shape: TopoDS_Shape) -> int:
    return int(_gather(kind, shape).Extent())


def _gather(kind: TopAbs_ShapeEnum, *shapes: TopoDS_Shape) -> TopTools_IndexedMapOfShape:
    found = TopTools_IndexedMapOfShape()
    for shape in shapes:
        TopExp.MapShapes_s(shape, kind, found)
    return found
