"""Turns a job that was detailed in inches into a metric one, as a Canadian shop would have it.

The steel keeps its sizes and its places, and takes its metric names. The bolts become metric ones, so each
hole changes its size about the same centre.
"""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from steelenv.drawings.units import MILLIMETRES
from steelenv.jobs.frame import Frame, Joint
from steelenv.steel.assembly import Carried, FieldBolts, Fitting, Pose
from steelenv.steel.barrel import RadialHole
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.contour import Contour
from steelenv.steel.inches import round_up, sixteenths
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Kind, Section
from steelenv.steel.soft_metric import metric_name

_Record = TypeVar("_Record")
_AnyHole = TypeVar("_AnyHole", Hole, RadialHole)

_BOLTS = {8: 12, 10: 16, 12: 20, 14: 22, 16: 24}
"""A bolt of so many sixteenths of an inch gives way to the metric bolt of this diameter."""
_BOLT_LENGTH_STEP = 5
_LONGEST_BOLT_SLOT = 2
"""A slot whose travel is more than this many widths takes a plate, and so keeps its size."""
_GRADES = {"A992": "350W", "A36": "300W", "A500-C": "350W-C"}
"""These are the nearest grades of CSA G40.21. Any other keeps its ASTM name."""


def in_metric(frame: Frame) -> Frame:
    """Return the frame with metric names, bolts, holes and welds."""
    return _Converter().convert(frame)


class _Converter:
    """It walks the frame's records, wherever they hold a piece. What was one object stays one."""

    def __init__(self) -> None:
        self._done: dict[int, Any] = {}

    def convert(self, value: _Record) -> _Record:
        if isinstance(value, tuple):
            items = [self.convert(item) for item in value]
            # A named tuple takes its items one by one.
            return cast(_Record, tuple(items) if type(value) is tuple else type(value)(*items))
        if not is_dataclass(value) or isinstance(value, Contour | Pose | type):
            return value
        if id(value) not in self._done:
            parts = {field.name: self.convert(getattr(value, field.name)) for field in fields(value)}
            self._done[id(value)] = _metric_record(replace(value, **parts))
        return cast(_Record, self._done[id(value)])


def _metric_record(record: object) -> object:
    match record:
        case Frame():
            return replace(record, bolt=_bolt(record.bolt))
        case Piece():
            return replace(record, grade=_GRADES.get(record.grade, record.grade))
        case Section(kind=Kind.PLATE):
            return replace(record, name=MILLIMETRES.plate_name(record.depth, record.width))
        case Section():
            return replace(record, name=metric_name(record))
        case Carried():
            return replace(record, section=metric_name(lookup_shape(record.section)))
        case Hole():
            return _hole(record)
        case RadialHole():
            return _hole(record)
        case Fitting():
            return replace(record, weld=float(round(record.weld)))
        case Joint():
            return replace(record, diameter=_bolt(record.diameter), weld=float(round(record.weld)))
        case FieldBolts():
            length = round_up(record.length, _BOLT_LENGTH_STEP)
            return replace(record, diameter=_bolt(record.diameter), length=length)
        case _:
            return record


def _bolt(diameter: float) -> float:
    return float(_BOLTS.get(sixteenths(diameter), round(diameter)))


def _hole(hole: _AnyHole) -> _AnyHole:
    """Return the standard hole of the metric bolt, or else a hole of the nearest whole millimetres."""
    if hole.travel > _LONGEST_BOLT_SLOT * hole.diameter:
        return hole
    bolt = _BOLTS.get(sixteenths(hole.diameter) - 1)
    diameter = MILLIMETRES.standard_hole(bolt) if bolt else round(hole.diameter)
    return replace(hole, diameter=float(diameter), travel=float(round(hole.travel)))
