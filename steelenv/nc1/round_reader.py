"""Reads the blocks of a pipe or a rod, and refuses whatever two exporters could mean differently.

A file may unroll the piece on face v, or treat it as a box with four faces. The standard says neither where
the seam is nor which way the unrolling runs, so what depends on those is read only in our own files.
"""

import cmath
import math
from dataclasses import replace

from steelenv.errors import UnsupportedNC1Error
from steelenv.nc1.blocks import read_face_blocks
from steelenv.nc1.cuts import mitre_normal
from steelenv.nc1.faces import FaceRow
from steelenv.nc1.header import MAX_LENGTH, STEEPEST_CUT, Header, Mitre
from steelenv.nc1.holes import HoleRow, parse_hole_row
from steelenv.nc1.lines import Block
from steelenv.nc1.round_ends import ON_THE_CUT, read_unrolled_ends
from steelenv.nc1.unrolling import Unrolling
from steelenv.steel.barrel import Barrel, End, EndSlot, RadialHole, SawnEnd, direction, tidy_turn
from steelenv.steel.contour import ROUNDING, tidy
from steelenv.steel.piece import Piece
from steelenv.steel.round_landmarks import hand_size
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.section import Kind, Section

MOST_ROUND_HOLES = 200
"""A round piece has a lower limit than a flat one, since it is compared with itself at every hole's turn."""

_OWN_ROUNDING = 2e-6
"""This program writes six decimals."""
_GIRTH_ERROR = 1.0
"""An unrolled outline's height may differ by this much from the girth of the header's rounded diameter."""
_NO_HAND = 0.25
"""A piece that is this near its mirror image gets the same verdicts in either hand."""
_TURNS_BY_FACE = {"h": 0, "o": 90, "v": 180, "u": 270}

_Cuts = dict[RadialHole | EndSlot, int]
"""Holes and slots map to the lines that gave them."""


def read_round(header: Header, blocks: list[Block], is_own: bool) -> Piece:
    """Return the round piece that a header and its blocks describe. `is_own` is true of steelenv's files."""
    section = header.stock.section
    outlines, rows = _outlines_and_holes(header, blocks)
    girth = _girth(header, outlines)
    unrolling = Unrolling(girth or math.pi * section.depth, _OWN_ROUNDING if is_own else ROUNDING)
    outline_line = outlines[0][0].row.line.number if outlines else header.mitre_line
    if girth and outlines:
        ends, slots = read_unrolled_ends(outlines[0], unrolling, section.depth / 2)
        _check_unrolled_mitres(ends, section, unrolling, outline_line)
    else:
        ends, slots = _header_ends(header), []
        _check_box_outlines(outlines, ends, section.depth / 2)
    is_shaped = bool(slots) or any(sawn.angle for sawn in ends)

    is_box = not (is_own or header.girth) and all(_is_centred(row, section) for row in rows)
    if rows and not is_own:
        _check_layout(rows, section, is_box, is_unrolled=bool(girth), is_shaped=is_shaped)
    cuts: _Cuts = dict.fromkeys(slots, outline_line)
    for row in rows:
        turn = _TURNS_BY_FACE[row.face.letter] if is_box else unrolling.turn(_middle(row).imag)
        for each in _turns(row, turn, section):
            cuts.setdefault(_cut(row, each, ends), row.line)

    piece = _checked_piece(header, ends, cuts, outline_line)
    is_unrolled = bool(girth and is_shaped) or not is_box
    if is_unrolled and not is_own and hand_size(piece) > _NO_HAND:
        cause = "this unrolled piece has a hand, and the file does not say which way it is unrolled"
        raise UnsupportedNC1Error(cause, rows[0].line if rows else outline_line)
    return piece


def _outlines_and_holes(header: Header, blocks: list[Block]) -> tuple[list[list[FaceRow]], list[HoleRow]]:
    for block in blocks:
        if block.code in ("IK", "SC") and block.lines:
            what = "openings other than holes and slots" if block.code == "IK" else "cut planes"
            cause = f"{what} in a round piece (block {block.code}) are not supported"
            raise UnsupportedNC1Error(cause, block.line.number)
    # Only the faces' letters are used, so any section that has those faces will do.
    section = header.stock.section
    faces = replace(section, kind=Kind.PLATE if header.girth else Kind.TUBE)
    face_blocks = [block for block in read_face_blocks(blocks, faces) if block.rows]
    rows = [parse_hole_row(*each) for block in face_blocks if block.code == "BO" for each in block.rows]
    if len(rows) > MOST_ROUND_HOLES:
        cause = f"a round piece with more holes than the limit of {MOST_ROUND_HOLES} is not supported"
        raise UnsupportedNC1Error(cause, rows[MOST_ROUND_HOLES].line)
    outlines = [block.rows for block in face_blocks if block.code == "AK"]
    return outlines, [row for row in rows if not row.is_centre_mark]


def _girth(header: Header, outlines: list[list[FaceRow]]) -> float | None:
    """Return the width that the piece is unrolled to, or None if neither header nor outline unrolls it."""
    girth = header.girth or math.pi * header.stock.section.depth
    heights = [max(row.point[1] for _, row in rows) for rows in outlines]
    if not any(abs(height - girth) < _GIRTH_ERROR for height in heights):
        if header.girth and outlines:
            cause = "an unrolled pipe whose outline does not go once round it is not supported"
            raise UnsupportedNC1Error(cause, outlines[0][0].row.line.number)
        return header.girth
    if len(outlines) > 1:
        cause = "an unrolled piece with two outlines is not supported"
        raise UnsupportedNC1Error(cause, outlines[1][0].row.line.number)
    return girth if abs(heights[0] - girth) < ROUNDING else heights[0]


def _header_ends(header: Header) -> list[SawnEnd]:
    section, mitres = header.stock.section, (header.start_mitre, header.end_mitre)
    if header.girth and any(mitre != Mitre(0, 0) for mitre in mitres):
        cause = "an unrolled pipe with cut angles and no outline is not supported"
        raise UnsupportedNC1Error(cause, header.mitre_line)
    ends = []
    for end, tip, mitre in zip(End, header.stock.ends, mitres, strict=True):
        _, y, z = mitre_normal(section, end, mitre)
        towards_tip = -complex(y, z)
        angle, turn = math.atan(abs(towards_tip)), cmath.phase(towards_tip)
        ends.append(SawnEnd(end, tip, math.degrees(angle), math.degrees(turn)))
    return ends


def _check_unrolled_mitres(ends: list[SawnEnd], section: Section, unrolling: Unrolling, line: int) -> None:
    """Refuse a mitre that is unrolled at mid-wall, since it may be that surface's or the outside's."""
    if any(abs(sawn.slope) * abs(section.depth / 2 - unrolling.radius) > ON_THE_CUT for sawn in ends):
        raise UnsupportedNC1Error(
            "mitres on a pipe that is not unrolled at its outside are not supported", line
        )


def _check_box_outlines(outlines: list[list[FaceRow]], ends: list[SawnEnd], radius: float) -> None:
    """Refuse a side view that shows more than the header's length and cut angles do."""
    for rows in outlines:
        for face, row in rows:
            x, q = row.point
            # The face's q is the file's Y or Z, which is the piece's z or -y.
            point = (q - radius) * (1j if face.letter in "vh" else -1)
            on_wall = point + radius * direction(_TURNS_BY_FACE[face.letter])
            is_on_an_end = any(
                abs(sawn.x_at(each, radius) - x) <= ON_THE_CUT for sawn in ends for each in (point, on_wall)
            )
            if row.radius or not is_on_an_end or abs(abs(point) - radius) > ON_THE_CUT:
                cause = "a round piece's side view must show only its header's length and cut angles"
                raise UnsupportedNC1Error(cause, row.line.number)


def _check_layout(
    rows: list[HoleRow], section: Section, is_box: bool, is_unrolled: bool, is_shaped: bool
) -> None:
    """Refuse holes that could be placed in two ways."""
    if is_box:
        is_seam_needed = is_unrolled and is_shaped
    else:
        is_on_v = all(row.face.letter == rows[0].face.letter in "vh" for row in rows)
        if not is_on_v or not (is_unrolled or any(_middle(row).imag > section.depth for row in rows)):
            line = next((row.line for row in rows if not _is_centred(row, section)), rows[0].line)
            raise UnsupportedNC1Error("holes off a round piece's centre line are not supported", line)
        is_seam_needed = is_shaped and not is_unrolled
    if is_seam_needed:
        cause = "the holes cannot be placed against the ends, since the file does not say where its seam is"
        raise UnsupportedNC1Error(cause, rows[0].line)


def _travel(row: HoleRow) -> complex:
    return row.travel * cmath.rect(1, math.radians(row.angle))


def _middle(row: HoleRow) -> complex:
    return row.point + _travel(row) / 2


def _is_centred(row: HoleRow, section: Section) -> bool:
    return abs(_middle(row).imag - section.depth / 2) <= 2 * ROUNDING


def _turns(row: HoleRow, turn: float, section: Section) -> list[float]:
    """Return the turn of each wall that a row cuts."""
    if row.type_letter:
        raise UnsupportedNC1Error(
            "countersinks and counterbores in a round piece are not supported", row.line
        )
    if not row.depth:
        return [turn]
    if row.depth > section.depth - ROUNDING:
        return [turn, tidy_turn(turn + 180)]
    wall = section.web_thickness
    if section.kind is Kind.ROD or not wall - ROUNDING < row.depth <= section.depth - wall:
        raise UnsupportedNC1Error("blind holes in a round piece are not supported", row.line)
    return [turn]


def _cut(row: HoleRow, turn: float, ends: list[SawnEnd]) -> RadialHole | EndSlot:
    """Return the hole or the slot that a row gives. One that runs out past an end is an end slot."""
    travel, x = _travel(row), _middle(row).real
    length, across = abs(travel.real), abs(travel.imag)
    is_rounded = across < ROUNDING
    is_square = not row.diameter and abs(row.angle) % 90 < ROUNDING
    width = tidy(row.diameter if is_rounded else across)
    for sawn in ends:
        if (is_rounded or is_square) and sawn.end * (x - sawn.tip) + length / 2 > -ROUNDING:
            root = x - sawn.end * (length + row.diameter) / 2
            return EndSlot(sawn.end, turn, width, tidy(root), is_rounded)
    if not is_rounded:
        cause = "slots across a round piece, and closed ones with square ends, are not supported"
        raise UnsupportedNC1Error(cause, row.line)
    return RadialHole(tidy(x), turn, width, tidy(length))


def _checked_piece(header: Header, ends: list[SawnEnd], cuts: _Cuts, line: int) -> Piece:
    if header.stock.kind is Kind.ROD:
        cuts = {replace(cut, turn=tidy_turn(cut.turn, 180)): own_line for cut, own_line in cuts.items()}
    holes = tuple(cut for cut in cuts if isinstance(cut, RadialHole))
    slots = tuple(cut for cut in cuts if isinstance(cut, EndSlot))
    piece = replace(header.stock, barrel=Barrel(ends[0], ends[1], holes, slots))
    if piece.length > MAX_LENGTH or any(sawn.angle >= STEEPEST_CUT for sawn in ends):
        cause = f"a piece over {MAX_LENGTH:,} mm long, or sawn along its length, is not supported"
        raise UnsupportedNC1Error(cause, line)
    if fault := round_fault(piece):
        cause = f"in a round piece, {fault.cause} are not supported"
        raise UnsupportedNC1Error(cause, cuts[fault.feature] if fault.feature else line)
    return piece
