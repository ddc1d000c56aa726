"""Writes a piece as an NC1 file that reads back as the same piece."""

import os
from collections.abc import Iterator
from pathlib import Path

from steelenv.nc1.cuts import END, START
from steelenv.nc1.faces import KINDS_BY_CODE, NC1Face, nc1_faces
from steelenv.nc1.header import MOST_NOTES
from steelenv.nc1.round_writer import barrel_blocks, cut_angles
from steelenv.nc1.rows import format_number, format_row
from steelenv.nc1.sawing import saw_cut
from steelenv.steel.barrel import Barrel
from steelenv.steel.contour import Bevel, Contour, Side, Vertex
from steelenv.steel.piece import Countersink, Element, Hole, Piece
from steelenv.steel.round_work import round_area
from steelenv.steel.section import Kind, Section

SIGNATURE = "written by steelenv"
"""This comment tells the reader that arcs on faces o and h are signed as seen from outside."""

_CODES_BY_KIND = {kind: code for code, kind in KINDS_BY_CODE.items()}
_LEAST_OVERHANG = 0.1  # a saw length that is nearer the length than this is only rounding
_DENSITY = 7.85e-3  # kg per metre for each square millimetre of section


def write_nc1(piece: Piece, path: str | os.PathLike[str]) -> None:
    """Write the piece as a DSTV NC1 file."""
    Path(path).write_bytes(format_nc1(piece).encode())


def format_nc1(piece: Piece) -> str:
    """Return the text of the piece's NC1 file."""
    lines = ["ST", f"** {SIGNATURE}", *_header(piece)]
    for element in piece.elements:
        faces = [face for face in nc1_faces(piece.section).values() if face.slab.name == element.name]
        lines += _element_blocks(element, faces)
    if piece.barrel:
        lines += barrel_blocks(piece, piece.barrel)
    if piece.bends:
        lines.append("KA")
        lines += [format_row("", *bend.start, *bend.end, bend.angle, bend.radius) for bend in piece.bends]
    return "\n".join([*lines, "EN", ""])


def _header(piece: Piece) -> list[str]:
    section = piece.section
    numbers = _round_header_numbers(piece, piece.barrel) if piece.barrel else _header_numbers(piece)
    if len(piece.notes) > MOST_NOTES:
        raise ValueError(f"{piece.mark}: an NC1 header holds four notes, not {len(piece.notes)}")
    notes = list(piece.notes) + [""] * (MOST_NOTES - len(piece.notes))
    labels = [
        piece.order,
        piece.drawing,
        piece.phase,
        piece.mark,
        piece.grade,
        str(piece.quantity),
        section.name,
    ]
    fields = [*map(_checked_text, labels), _CODES_BY_KIND[section.kind], *numbers, *map(_checked_text, notes)]
    return [f"  {field}" for field in fields]


def _header_numbers(piece: Piece) -> list[str]:
    section = piece.section
    start, end = saw_cut(piece, START), saw_cut(piece, END)
    length = format_number(piece.length)
    saw_length = end.x - start.x
    if saw_length > piece.length + _LEAST_OVERHANG:
        length += f",{saw_length:.2f}"

    height, flange_width = section.depth, section.width
    if section.kind in (Kind.PLATE, Kind.TEE):
        height, flange_width = section.width, section.depth
    sizes = [height, flange_width, section.flange_thickness, section.web_thickness, section.radius]
    weight = round(_weight(section), 2)
    paint_area = 0
    angles = [start.mitre.web, end.mitre.web, start.mitre.flange, end.mitre.flange]
    numbers = [*sizes, weight, paint_area, *(round(angle, 2) for angle in angles)]
    return [length, *map(format_number, numbers)]


def _round_header_numbers(piece: Piece, barrel: Barrel) -> list[str]:
    diameter = piece.section.depth
    wall = piece.section.web_thickness if piece.kind is Kind.PIPE else 0
    weight = round(round_area(piece) * _DENSITY, 2)
    corner_radius = paint_area = 0
    sizes = [piece.length, diameter, diameter, wall, wall, corner_radius, weight, paint_area]
    return [format_number(number) for number in (*sizes, *(round(angle, 2) for angle in cut_angles(barrel)))]


def _weight(section: Section) -> float:
    """Return the kilograms in a metre, with square corners, or in a square metre of a plate."""
    if section.kind is Kind.PLATE:
        return section.depth * 1000 * _DENSITY
    upright = [slab for slab in section.slabs if slab.normal == "y"]
    level = [slab for slab in section.slabs if slab.normal == "z"]
    overlaps = sum(a.thickness * b.thickness for a in upright for b in level)
    area = sum(slab.thickness * (slab.span[1] - slab.span[0]) for slab in section.slabs)
    return (area - overlaps) * _DENSITY


def _element_blocks(element: Element, faces: list[NC1Face]) -> Iterator[str]:
    """Yield the lines of an element's blocks. Work from one surface goes on the face that shows it."""
    usual_face = faces[0]
    yield "AK"
    yield from _contour_rows(usual_face, element.outline, anticlockwise=True)
    for opening in element.openings:
        yield "IK"
        yield from _contour_rows(usual_face, opening, anticlockwise=False)
    if element.holes:
        yield "BO"
    for hole in element.holes:
        for sink in hole.countersinks:
            yield _countersink_row(_face_showing(sink.side, faces), hole, sink)
        face = _face_showing(hole.blind.side, faces) if hole.blind else usual_face
        yield _hole_row(face, hole)
    for stamp in element.stamps:
        face = _face_showing(stamp.side, faces)
        place = format_row(face.letter, stamp.x, face.q(stamp.q), stamp.angle)
        yield "SI"
        yield f"{place} {round(stamp.height):3d} {_checked_text(stamp.text)}"
    for scribe in element.scribes:
        face = _face_showing(scribe.side, faces)
        yield "PU" if scribe.powder else "KO"
        for point in scribe.points:
            yield format_row(face.letter, point.x, face.q(point.q), face.sense * point.radius)


def _face_showing(side: Side, faces: list[NC1Face]) -> NC1Face:
    for face in faces:
        if face.near is side:
            return face
    raise ValueError(f"NC1 has no face for work on the inner surface of the {faces[0].slab.name}")


def _contour_rows(face: NC1Face, contour: Contour, anticlockwise: bool) -> Iterator[str]:
    """Yield rows that wind the given way, and sign their arcs, as seen from outside the face."""
    # This is 1 if the piece's (x, q) is right-handed as seen from outside, and otherwise -1.
    hand = -face.sense if face.is_mirrored else face.sense
    looks_anticlockwise = hand > 0
    if looks_anticlockwise == anticlockwise:
        ring = [
            Vertex(edge.start.real, edge.start.imag, radius=hand * edge.radius, bevels=edge.bevels)
            for edge in contour.edges
        ]
    else:
        ring = [
            Vertex(edge.end.real, edge.end.imag, radius=-hand * edge.radius, bevels=edge.bevels)
            for edge in reversed(contour.edges)
        ]
    closing_point = Vertex(ring[0].x, ring[0].q)
    for vertex in (*ring, closing_point):
        columns = [number for bevel in vertex.bevels for number in _bevel_columns(face, bevel)]
        yield format_row(face.letter, vertex.x, face.q(vertex.q), vertex.radius, *columns)


def _bevel_columns(face: NC1Face, bevel: Bevel) -> tuple[float, float]:
    """Return a bevel's signed angle, and its rise from the far surface."""
    if bevel.side is face.near:
        return bevel.angle, face.slab.thickness - bevel.depth
    return -bevel.angle, bevel.depth


def _countersink_row(face: NC1Face, hole: Hole, sink: Countersink) -> str:
    slot_width, slot_height = 0, 0
    numbers = (sink.diameter, sink.depth, slot_width, slot_height, sink.angle)
    return format_row(face.letter, hole.x, face.q(hole.q), *numbers, q_letter="s")


def _hole_row(face: NC1Face, hole: Hole) -> str:
    first_centre = hole.centre - hole.reach
    depth = hole.blind.depth if hole.blind else 0
    row = format_row(face.letter, first_centre.real, face.q(first_centre.imag), hole.diameter, depth)
    if hole.travel:
        row += f"l {format_number(hole.travel)} {format_number(0)} {format_number(face.sense * hole.angle)}"
    return row


def _checked_text(text: str) -> str:
    """Refuse only what the reader could never have given, since every task's key is written here."""
    if "**" in text or "\n" in text or "\r" in text:
        raise ValueError(f"{text!r} cannot stand in an NC1 file: ** starts a comment, and text is one line")
    return text
