"""Reads and writes STEP files, in the sandbox. A user's that holds only a part of its model is refused."""

import re
from pathlib import Path

import cadquery as cq
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from steelenv.errors import InputError, printable
from steelenv.verifier.geometry.topology import subshapes

_STEP = (".stp", ".step", ".stpz", ".stpx")
_TIME_STAMP = b"2000-01-01T00:00:00"


def solids_of_step(path: str) -> list[TopoDS_Shape]:
    """Returns the file's solids, in millimetres."""
    reader = STEPControl_Reader()
    if reader.ReadFile(path) != IFSelect_RetDone:
        raise InputError("it is no STEP file that the kernel can read")
    reader.TransferRoots()
    solids = subshapes(TopAbs_SOLID, *(reader.Shape(n + 1) for n in range(reader.NbShapes())))

    references = STEPConstruct_ExternRefs(reader.WS())
    references.LoadExternRefs()
    others = [references.FileName(n + 1) for n in range(references.NbExternRefs())]
    # A whole model may also cite a document, such as its drawing.
    if parts := [name for name in others if not solids or name.lower().endswith(_STEP)]:
        raise InputError(
            printable(
                f"it refers to other files for its parts, such as {parts[0][:100]}; "
                "export it as one file, with no external references"
            )
        )
    return solids


def step_text(shape: cq.Shape) -> bytes:
    """Return a shape as a STEP file, which is the same whenever it is made."""
    path = Path("part.step")
    shape.exportStep(str(path), write_pcurves=False)
    # The kernel stamps a file with the time.
    return re.sub(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", _TIME_STAMP, path.read_bytes(), count=1)
