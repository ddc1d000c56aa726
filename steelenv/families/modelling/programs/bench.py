"""Inspects, draws or grades a built solid. The code is ours, but the BREP text is a stranger's.

An answer that starts with "!" says why the solid could not be worked on.
"""

import io
import json
from dataclasses import asdict
from typing import Any

from steelenv.families.modelling.programs.kernel import cq  # isort: split

from steelenv.families.modelling.findings import findings
from steelenv.render.views import render
from steelenv.runner.pictures import png
from steelenv.steel.catalogue import find_shape
from steelenv.steel.piece import Piece
from steelenv.verifier.gates import GateError
from steelenv.verifier.grade import verify
from steelenv.verifier.topology import solids_in
from steelenv.verifier.triangles import triangulate

find_shape("W12X14")  # the grader needs the catalogue, so read it once for every child


def main(request: tuple[Any, ...]) -> bytes:
    job, brep, *arguments = request
    try:
        shape = cq.Shape.importBrep(io.BytesIO(brep))
        if not solids_in(shape):
            return b"!it holds no solid"
    except Exception:
        return b"!it is not a solid that the kernel can load again"
    if job == "grade":
        return _grade(shape, *arguments)
    try:
        return findings(shape).encode() if job == "inspect" else _draw(shape, *arguments)
    except GateError as error:
        return f"!{error.reason}".encode()
    except Exception as error:  # or a model could turn its own zero into an error
        return f"!it is too odd a solid to work on ({type(error).__name__})".encode()


def _grade(shape: cq.Shape, piece: Piece, tier: str) -> bytes:
    return json.dumps(asdict(verify(shape, piece, tier))).encode()


def _draw(shape: cq.Shape, view: str) -> bytes:
    box = shape.BoundingBox()
    mesh = triangulate(shape.wrapped, box.DiagonalLength, abs(shape.Volume()), rough=True)
    return png(render(mesh.corners, mesh.normals, mesh.faces, view))
