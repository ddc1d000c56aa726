"""This module dimensions a pipe or a rod, and notes where each cut and hole lies around it.

The elevation has every hole and slot. A mitre is in the view that sees it edge on. A feature that is seen
neither face on nor edge on has a note of its angle from the near side.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from steelenv.drawings import symbols
from steelenv.drawings.barrels import (
    SIDE,
    hole_centre,
    is_level,
    is_square,
    on_outside,
    short_point,
)
from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.figure import Pen
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.lettering import Text
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.round_index import RoundFeature
from steelenv.drawings.shop_slopes import produced_slope_options
from steelenv.steel.assembly import Vector
from steelenv.steel.barrel import End, SawnEnd, direction, tidy_turn
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of
from steelenv.steel.section import Kind

# These name the directions on the finished sheet, on which a column may stand upright.
_DIRECTION_WORDS = {UP: "UP", DOWN: "DOWN", LEFT: "LEFT", RIGHT: "RIGHT"}
_WALL_NAMES = {UP: "TOP", DOWN: "BOTTOM", LEFT: "LEFT", RIGHT: "RIGHT"}

_NEAR_TURN = 180
"""The side of a piece at this turn faces the reader of its elevation."""
_CENTRE_LINE_OVERHANG = 9


class _Place(NamedTuple):
    """This is where a hole or a slot lies around the piece. One that goes through has its nearer turn."""

    turn: float
    is_through: bool


def dimension_round(face: DrawnFace, hole_side: complex) -> None:
    """Dimension what this profile's view shows, with the holes' stations on `hole_side`."""
    start, end = face.to_paper(face.start, 0), face.to_paper(face.end, 0)
    face.view.line(start - _CENTRE_LINE_OVERHANG, end + _CENTRE_LINE_OVERHANG, pen=Pen.CENTRE)
    piece, barrel = face.piece, barrel_of(face.piece)
    for sawn in _mitres_in(face):
        points = _mitre_points(piece, sawn)
        side = UP if face.view.to_paper(points[1]).imag > 0 else DOWN
        face.annotator.add_chain("x", {point[0]: point for point in points}, sawn.tip, side)
    if face.slab.name != SIDE:
        return

    ends = face.end_stations(hole_side)
    for sawn in barrel.ends:
        slots = [slot for slot in barrel.end_slots if slot.end is sawn.end]
        roots = {slot.root: on_outside(piece, slot.root, slot.turn) for slot in slots}
        face.annotator.add_chain("x", {sawn.tip: ends[sawn.tip], **roots}, sawn.tip, hole_side)
    centres = [hole_centre(piece, hole.x, hole.turn) for hole in barrel.holes]
    nearest_last = sorted(centres, key=lambda centre: (face.view.to_paper(centre) / hole_side).real)
    stations = {centre[0]: centre for centre in nearest_last}
    if stations and face.is_short:
        face.annotator.add_chain("x", {**stations, **ends}, face.start, hole_side)
    else:
        face.annotator.locate_along_member(stations, ends, hole_side)


def note_round(face: DrawnFace) -> None:
    """Add the notes on what this profile's view shows."""
    for sawn in _mitres_in(face):
        _note_mitre(face, sawn)
    if face.slab.name == SIDE:
        _note_slots(face)
        _call_out_holes(face)


def _mitres_in(face: DrawnFace) -> list[SawnEnd]:
    is_plan = face.slab.name != SIDE
    return [sawn for sawn in barrel_of(face.piece).ends if sawn.angle and is_level(sawn.turn) == is_plan]


def _mitre_points(piece: Piece, sawn: SawnEnd) -> tuple[Vector, Vector]:
    """Return the long point and the short point."""
    heel = short_point(sawn, piece.section)
    return on_outside(piece, sawn.tip, sawn.turn), on_outside(piece, heel, sawn.turn + 180)


def _note_mitre(face: DrawnFace, sawn: SawnEnd) -> None:
    points = _mitre_points(face.piece, sawn)
    notes: list[Text] = []
    if is_square(sawn.turn):
        # A slope triangle lies to the right of its edge, which is outside if that runs anticlockwise.
        lower, upper = sorted(map(face.view.to_paper, points), key=lambda point: point.imag)
        start, end = (lower, upper) if sawn.end is End.FAR else (upper, lower)
        style = face.view.style
        if style.habits:
            rays = [(start, start - end), (end, end - start)]
            face.view.add_clearest(produced_slope_options(rays, face.annotator.horizontal, style))
        else:
            face.view.add_clearest(symbols.slope_triangle_options(start, end, style))
    else:
        notes = face.annotator.add_note(["LONG POINT", _angle_words(face, sawn.turn)], points[:1])
    _index(face, "mitre", sawn.end, points, notes)


def _note_slots(face: DrawnFace) -> None:
    turns = defaultdict(list)
    for slot in barrel_of(face.piece).end_slots:
        turns[slot.end, slot.root, slot.width, slot.is_rounded].append(slot.turn)
    style, units = face.view.style, face.view.style.units
    for (end, root, width, is_rounded), alike in turns.items():
        # Its length is repeated in words, since a small view does not show where a rounded end is measured.
        length = style.format_length(units.steps(abs(barrel_of(face.piece).sawn(end).tip - root)))
        size = f"SLOT {units.size(width)}{units.mark} x {length} LG"
        for place in _places(face.piece, alike):
            lines = [size, *_place_words(face, place, names_walls=True)]
            centred = "CTR" if style.habits else "ON CTR"
            lines.append(f"{centred}, FULL R" if is_rounded else f"{centred}, SQ END")
            point = on_outside(face.piece, root, place.turn)
            _index(face, "slot", end, [point], face.annotator.add_note(lines, [point]))


def _call_out_holes(face: DrawnFace) -> None:
    turns = defaultdict(list)
    for hole in barrel_of(face.piece).holes:
        turns[hole.x, hole.diameter, hole.travel].append(hole.turn)
    lines_of_holes = defaultdict(list)
    for (x, diameter, travel), alike in turns.items():
        for place in _places(face.piece, alike):
            lines_of_holes[place, diameter, travel].append(hole_centre(face.piece, x, place.turn))

    style = face.view.style
    for (place, diameter, travel), centres in lines_of_holes.items():
        pattern = style.slot_call_out if travel else style.hole_call_out
        size, length = style.units.size(diameter), style.units.size(diameter + travel)
        words = pattern.format(count=len(centres), size=size, length=length)
        if len(centres) == 1:
            words = words.replace("HOLES", "HOLE").replace("SLOTS", "SLOT")
        frame: NoteFrame = "pill" if style.frames_call_outs else "none"
        standoff = diameter / 2 * face.view.shortening.scale
        lines = [words, *_place_words(face, place)]
        notes = face.annotator.add_note(lines, centres, frame=frame, standoff=standoff)
        _index(face, "holes", None, centres, notes)


def _places(piece: Piece, turns: Sequence[float]) -> list[_Place]:
    """Return the places of like features at these turns. Two that are opposite are one that goes through."""
    places = []
    for turn in turns:
        opposite = tidy_turn(turn + 180)
        is_through = piece.kind is Kind.ROD or opposite in turns
        nearer = min(turn, opposite, key=lambda each: (round(abs(each - _NEAR_TURN), 3), each))
        places.append(_Place(nearer if is_through else turn, is_through))
    return list(dict.fromkeys(places))


def _place_words(face: DrawnFace, place: _Place, names_walls: bool = False) -> list[str]:
    """Say which walls are cut. A slot's are named, since one that is seen edge on hardly shows."""
    is_terse = face.piece.kind is Kind.ROD or face.view.style.habits is not None
    through = "THRU" if is_terse else "THRU BOTH WALLS"
    if not is_square(place.turn):
        return [through if place.is_through else "ONE WALL ONLY", _angle_words(face, place.turn)]
    if not place.is_through:
        return [f"{_wall_name(face, place.turn)} WALL ONLY"]
    if not names_walls:
        return [through]
    walls = f"{_wall_name(face, place.turn)} & {_wall_name(face, place.turn + 180)}"
    return [f"THRU {walls}" if is_terse else f"THRU {walls} WALLS"]


def _wall_name(face: DrawnFace, turn: float) -> str:
    """Name the wall at a quarter turn by where it lies on the finished sheet."""
    outwards = direction(turn)
    if is_level(turn):
        return "NEAR" if outwards.real < 0 else "FAR"
    return _WALL_NAMES[(UP if outwards.imag > 0 else DOWN) / face.annotator.horizontal]


def _angle_words(face: DrawnFace, turn: float) -> str:
    """Say how far round from the near side a turn is, and which way that starts on the finished sheet."""
    rise = math.remainder(_NEAR_TURN - turn, 360)
    way = (UP if rise > 0 else DOWN) / face.annotator.horizontal
    return f"{round(abs(rise), 1):g}° {_DIRECTION_WORDS[way]} FROM NEAR SIDE"


def _index(
    face: DrawnFace, kind: str, end: End | None, points: Sequence[Vector], notes: Sequence[Text]
) -> None:
    feature = RoundFeature(kind=kind, end=end, points=tuple(points), view=face.view, notes=tuple(notes))
    face.annotator.index.round_features.append(feature)
