"""Reads an NC1 file into a piece, or says which line stands in the way."""

import os
import re
from dataclasses import replace
from pathlib import Path

from steelenv.errors import NC1Error
from steelenv.nc1.blocks import FaceBlock, check_blocks, read_face_blocks, read_rows
from steelenv.nc1.contours import (
    SIGNED_FROM_OUTSIDE,
    SIGNED_IN_FILE_AXES,
    ResolvedLoop,
    check_arc_length,
    read_loops,
    resolve_loops,
)
from steelenv.nc1.cuts import CutPlane, cut_outline, mitre_planes, read_cut_plane, stock_ends
from steelenv.nc1.faces import FaceRow, NC1Face
from steelenv.nc1.header import Header, check_tee, read_header
from steelenv.nc1.holes import read_drilling
from steelenv.nc1.lines import MAX_BYTES, DataRow, split_blocks, split_lines
from steelenv.nc1.round_reader import read_round
from steelenv.nc1.soundness import check_element, check_piece
from steelenv.nc1.tubes import SIDE_WALLS, with_both_walls
from steelenv.nc1.writer import SIGNATURE
from steelenv.steel.contour import Contour, Vertex, tidy
from steelenv.steel.piece import Bend, Piece, Scribe, Stamp
from steelenv.steel.section import Slab


def read_nc1(path: str | os.PathLike[str]) -> Piece:
    """Return the piece that a DSTV NC1 file describes.

    Raises `NC1Error` for a damaged file, and its subclass `UnsupportedNC1Error` for a sound one
    that holds something steelenv does not model.
    """
    try:
        with Path(path).open("rb") as file:
            return parse_nc1(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise NC1Error(f"cannot be read: {error.strerror}", file=str(path)) from None
    except NC1Error as error:
        raise type(error)(error.cause, line=error.line, file=str(path)) from None


def parse_nc1(data: bytes) -> Piece:
    """Return the piece that the bytes of an NC1 file describe."""
    lines, comments = split_lines(data)
    header = read_header(lines, comments)
    section = header.stock.section
    if SIGNATURE not in comments:
        check_tee(header)

    last_line = max(line.number for line in lines if not line.is_blank)
    blocks = split_blocks([line for line in lines if line.number > header.last_line], last_line)
    check_blocks(blocks, section.kind)
    if section.kind.is_round:
        return read_round(header, blocks, is_own=SIGNATURE in comments)
    face_blocks = read_face_blocks(blocks, section)

    loops = []
    for block in face_blocks:
        if block.code in ("AK", "IK"):
            loops += read_loops(block.rows, is_opening=block.code == "IK")
    check_arc_length(loops)
    resolved = resolve_loops(loops, _known_arc_sign(comments))
    outlines = [each for each in resolved if not each.loop.is_opening]
    openings = [each for each in resolved if each.loop.is_opening]
    planes = [read_cut_plane(row, section) for row in read_rows(blocks, "SC")]

    piece = _with_outlines(header, outlines, planes)
    for slab in section.slabs:
        piece = _with_features(piece, slab, openings, face_blocks)
    check_piece(piece, line=min((loop.line for loop in loops), default=header.mitre_line))
    return replace(piece, bends=tuple(_bend(row) for row in read_rows(blocks, "KA")))


def _known_arc_sign(comments: list[str]) -> int | None:
    """Return how arcs on faces o and h are signed, if a comment names an exporter whose way is known."""
    if SIGNATURE in comments:
        return SIGNED_FROM_OUTSIDE
    if any("The Steel Detailer" in comment for comment in comments):
        return SIGNED_IN_FILE_AXES
    return None


def _with_outlines(header: Header, outlines: list[ResolvedLoop], planes: list[CutPlane]) -> Piece:
    """Return the stock with every element's outline: its own, or else what the header's mitres leave."""
    piece = header.stock
    given = {loop.face.slab.name: contour for loop, contour in outlines}
    # The header's length can be the uncut one, and its mitres only repeat what an outline shows.
    x0, x1 = piece.ends
    if any(name in given for name in (piece.elements[0].name, *SIDE_WALLS)):
        x0, x1 = stock_ends(header, given)
    mitres = mitre_planes(header, x0, x1)
    for slab in piece.section.slabs:
        if slab.name in given:
            outline = given[slab.name]
        else:
            outline = cut_outline(Contour.rectangle(x0, slab.span[0], x1, slab.span[1]), slab, mitres)
        piece = piece.edit(slab.name, outline=outline)

    walls = [loop for loop, _ in outlines if loop.face.slab.name in SIDE_WALLS]
    if len(walls) == 1:
        piece = with_both_walls(piece, walls[0].face.slab.name, walls[0].line)
    for slab in piece.section.slabs:
        outline = cut_outline(piece.element(slab.name).outline, slab, planes)
        piece = piece.edit(slab.name, outline=outline)
    return piece


def _with_features(piece: Piece, slab: Slab, openings: list[ResolvedLoop], blocks: list[FaceBlock]) -> Piece:
    """Return the piece with one element's openings, holes, stamps and scribes."""
    hole_rows: list[FaceRow] = []
    stamps: list[Stamp] = []
    scribes: list[Scribe] = []
    for block in blocks:
        if block.code == "BO":
            hole_rows += block.rows_on(slab)
        elif block.code == "SI":
            stamps += [_stamp(face, row) for face, row in block.rows_on(slab)]
        elif block.code in ("KO", "PU") and (rows := block.rows_on(slab)):
            scribes.append(_scribe(rows, powder=block.code == "PU"))
    drilling = read_drilling(hole_rows, piece.section)
    opening_lines = {contour: loop.line for loop, contour in openings if loop.face.slab == slab}
    opening_lines |= drilling.openings
    piece = piece.edit(
        slab.name,
        openings=tuple(opening_lines),
        holes=tuple(drilling.holes),
        stamps=tuple(stamps),
        scribes=(*scribes, *drilling.centre_marks),
    )
    check_element(slab, piece.element(slab.name), opening_lines, drilling.holes)
    return piece


def _stamp(face: NC1Face, row: DataRow) -> Stamp:
    x, q = face.place(*row.point)
    angle, height = row.numbers[2:]
    text = re.sub("^[rz]", "", row.rest).strip()  # a letter against the height is an option, not text
    return Stamp(side=face.near, x=x, q=q, angle=tidy(angle), height=tidy(height), text=text)


def _scribe(rows: list[FaceRow], powder: bool) -> Scribe:
    points = [Vertex(*face.place(*row.point), radius=tidy(face.sense * row.radius)) for face, row in rows]
    return Scribe(side=rows[0].face.near, points=tuple(points), powder=powder)


def _bend(row: DataRow) -> Bend:
    x0, q0, x1, q1, angle, radius = map(tidy, row.padded(6))
    return Bend(start=(x0, q0), end=(x1, q1), angle=angle, radius=radius)
