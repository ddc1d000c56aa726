"""Inspects, draws or grades a built solid. The code is ours, but the BREP text is a stranger's.

An answer that starts with "!" says why the solid could not be worked on.
"""

import io
import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from steelenv.families.tools.kernel import cq  # isort: split

from PIL.Image import Image

from steelenv.families.modelling.findings import findings, findings_of_each
from steelenv.families.modelling.workshop import MOST_SOLIDS
from steelenv.render.views import contact_sheet, render
from steelenv.runner.pictures import png
from steelenv.steel.catalogue import find_shape
from steelenv.verifier.gates import GateError
from steelenv.verifier.grade import verify
from steelenv.verifier.several import verify_pieces
from steelenv.verifier.topology import solids_in
from steelenv.verifier.triangles import triangulate

_GRADERS: dict[str, Callable[..., Any]] = {"grade": verify, "grade each": verify_pieces}

find_shape("W12X14")  # the grader needs the catalogue, so read it once for every child


def main(request: tuple[Any, ...]) -> bytes:
    job, brep, *arguments = request
    try:
        shape = cq.Shape.importBrep(io.BytesIO(brep))
        if not (count := len(solids_in(shape))):
            return b"!it holds no solid"
    except Exception:
        return b"!it is not a solid that the kernel can load again"
    if job.endswith("each") and count > MOST_SOLIDS:
        return f"!it holds {count} solids, and the limit is {MOST_SOLIDS}".encode()
    if job in _GRADERS:
        return json.dumps(asdict(_GRADERS[job](shape, *arguments))).encode()
    try:
        solids = [cq.Shape.cast(solid) for solid in solids_in(shape)]
        if job == "inspect each":
            return findings_of_each(solids).encode()
        if job == "draw each":
            return png(contact_sheet([_draw(solid, *arguments) for solid in solids]))
        return findings(shape).encode() if job == "inspect" else png(_draw(shape, *arguments))
    except GateError as error:
        return f"!{error.reason}".encode()
    except Exception as error:  # or a model could turn its own zero into an error
        return f"!it is too odd a solid to work on ({type(error).__name__})".encode()


def _draw(shape: cq.Shape, view: str) -> Image:
    box = shape.BoundingBox()
    mesh = triangulate(shape.wrapped, box.DiagonalLength, shape.Volume(), rough=True)
    return render(mesh.corners, mesh.normals, mesh.faces, view)
