"""Draws the instructions of an IFC model's assembly that came with none: a table of places, and pictures."""

import io
from collections.abc import Sequence
from dataclasses import replace

from steelenv.cad.programs.kernel import cq  # isort: split

import numpy as np
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from steelenv.render.pictures import draw_scene
from steelenv.render.scene import Scene
from steelenv.render.viewpoints import VIEWS
from steelenv.verifier.solid.kernel_mesh import triangulate

_VIEWS = ("iso", "iso_back", "top", "front", "right")
_COLOURS = {
    "grey": (200, 214, 232),
    "green": (170, 222, 170),
    "pink": (236, 170, 200),
    "yellow": (236, 226, 140),
    "cyan": (150, 220, 226),
    "violet": (196, 172, 240),
}
_HEADS = ("mark", "colour", "volume, cm3", "x from, to", "y from, to", "z from, to", "centroid x, y, z")

# The page's sizes are in points.
_WIDTH, _HEIGHT = landscape(A4)
_MARGIN = 30
_COLUMNS = (0, 90, 150, 235, 360, 485, 610)
_ROW_HEIGHT, _TEXT_SIZE, _TITLE_SIZE = 17, 11, 15
_ROWS_ON_A_PAGE = 26


def draw_instructions(mark: str, marks: Sequence[str], solids: Sequence[cq.Shape]) -> bytes:
    """Return a PDF that says where each of an assembly's solids lies, and shows them from five sides."""
    colours = [list(_COLOURS)[list(dict.fromkeys(marks)).index(each) % len(_COLOURS)] for each in marks]
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(_WIDTH, _HEIGHT), invariant=True)
    rows = [_row(*each) for each in zip(marks, colours, solids, strict=True)]
    for first in range(0, len(rows), _ROWS_ON_A_PAGE):
        _draw_table(canvas, mark, rows[first : first + _ROWS_ON_A_PAGE])

    meshes = [
        triangulate(each.wrapped, each.BoundingBox().DiagonalLength, each.Volume(), True) for each in solids
    ]
    first_faces = np.cumsum([0, *(mesh.faces.max() + 1 for mesh in meshes)])
    corners = np.concatenate([mesh.corners for mesh in meshes])
    normals = np.concatenate([mesh.normals for mesh in meshes])
    faces = np.concatenate([mesh.faces + first for mesh, first in zip(meshes, first_faces, strict=False)])
    tints = np.repeat([_COLOURS[name] for name in colours], [len(mesh.faces) for mesh in meshes], axis=0)
    for view in _VIEWS:
        scene = replace(Scene.of(corners, normals, faces, view), tints=tints)
        picture = draw_scene(scene, f"Assembly {mark}, {VIEWS[view].caption}.", in_detail=False)
        room = _WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN
        canvas.drawImage(ImageReader(picture), _MARGIN, _MARGIN, *room, preserveAspectRatio=True)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _row(mark: str, colour: str, solid: cq.Shape) -> tuple[str, ...]:
    def listed(*lengths: float) -> str:
        return ",  ".join(f"{round(length, 1) + 0.0:.1f}" for length in lengths)

    box = solid.BoundingBox()
    extents = listed(box.xmin, box.xmax), listed(box.ymin, box.ymax), listed(box.zmin, box.zmax)
    return mark, colour, listed(solid.Volume() / 1000), *extents, listed(*solid.Center().toTuple())


def _draw_table(canvas: Canvas, mark: str, rows: Sequence[tuple[str, ...]]) -> None:
    top = _HEIGHT - _MARGIN - _TITLE_SIZE
    canvas.setFont("Helvetica-Bold", _TITLE_SIZE)
    canvas.drawString(_MARGIN, top, f"Assembly {mark}: where each piece lies, in millimetres")
    canvas.setFont("Helvetica", _TEXT_SIZE)
    canvas.drawString(_MARGIN, top - _ROW_HEIGHT, "Drawn by steelenv from the model. Pictures follow.")
    for number, row in enumerate((_HEADS, *rows)):
        canvas.setFont("Helvetica" if number else "Helvetica-Bold", _TEXT_SIZE)
        for left, text in zip(_COLUMNS, row, strict=True):
            canvas.drawString(_MARGIN + left, top - (number + 3) * _ROW_HEIGHT, text)
    canvas.showPage()
