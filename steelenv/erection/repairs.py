"""What can be done to the steel. Each repair does just what it says, whether or not that is wise."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from steelenv.connections.details import fraction
from steelenv.erection.bay import COLUMNS, ENDS, MILD, TABS, Bay, Error, side_of
from steelenv.erection.pose import Pose

MOST_DRIFT, MOST_SLOT = 1 / 4, 1
MOST_TORN, MOST_REAMED = 1 / 8, 1 / 4
"""Over a hole's standard size."""


class Repair(NamedTuple):
    price: int
    parts: tuple[str, ...]
    meaning: str
    apply: Callable[[Bay, str], Bay]
    alters: bool = False
    """Whether it cuts, welds or replaces steel."""
    needs_ruling: bool = False


def _as_drawn(bay: Bay, *parts: str) -> Bay:
    return replace(bay, **{part: bay.drawing.bay[part] for part in parts})


def _drift(bay: Bay, _: str) -> Bay:
    if abs(Pose(bay).miss) >= bay.drawing.hole:
        return bay
    pull = max(-MOST_DRIFT, min(Pose(bay).miss, MOST_DRIFT))
    bay = bay.plus([Error("east_column", "lean", -pull * bay.drawing.height / bay.east_tab.top)])
    for end in ENDS:
        if Pose(bay).bolts_in(side_of(end)) < bay.drawing.rows:
            bay = _opened(bay, end, MOST_TORN, is_torn=True)
    return bay


def _opened(bay: Bay, end: str, most: float = MOST_REAMED, **state: bool) -> Bay:
    side, drawing = side_of(end), bay.drawing
    needed = max(drawing.hole, drawing.bolt + max(Pose(bay).offsets(side)))
    for part in (end, f"{side}_tab"):
        if bay[part].size < needed:
            bay = bay.having(part, size=max(bay[part].size, min(needed, drawing.hole + most)), **state)
    return bay


def _redrill(bay: Bay, end: str) -> Bay:
    bay = _as_drawn(bay, end)
    return bay.having(end, line=max(bay[end].line - Pose(bay).miss, bay.drawing.hole))


def _suited_tab(bay: Bay, tab: str) -> Bay:
    bay = _as_drawn(bay, tab)
    return bay.having(tab, line=max(bay[tab].line + Pose(bay).miss, bay.drawing.hole))


def _new_tab(bay: Bay, tab: str) -> Bay:
    return bay.having("beam", infill=bay.drawing.infill) if tab == "infill_tab" else _as_drawn(bay, tab)


def _trim(bay: Bay, end: str) -> Bay:
    cut = max(bay.beam.length - bay.drawing.bay.beam.length, 0)
    sizes = [("beam", "length"), (end, "line"), *[("beam", "infill")] * (side_of(end) == "west")]
    return bay.plus(Error(part, size, -cut) for part, size in sizes)


def _turn(bay: Bay, _: str) -> Bay:
    beam = bay.beam._replace(infill=bay.beam.length - bay.beam.infill, turns=1 - bay.beam.turns)
    return replace(bay, beam=beam, west_end=bay.east_end, east_end=bay.west_end)


def _remake(bay: Bay, _: str) -> Bay:
    return _as_drawn(bay, "beam", *ENDS).having("beam", temperature=bay.beam.temperature)


def _swap(bay: Bay, part: str) -> Bay:
    return bay if bay.beam.number == bay.drawing.number else _remake(bay, part)


def _replumb(bay: Bay, column: str) -> Bay:
    return bay.plus([Error(column, "lean", -Pose(bay).lean(side_of(column)))])


def _slot(bay: Bay, column: str) -> Bay:
    anchors = bay[column].position - bay[column].slotted
    slid = -max(-MOST_SLOT, min(anchors, MOST_SLOT))
    return bay.having(column, position=anchors + slid, slotted=slid)


_BEAM, _BAY = ("beam",), ("bay",)
RULING = "ask_engineer"
REPAIRS = {
    "drift": Repair(
        50,
        _BAY,
        f"where holes overlap, drives pins that pull the east column up to {fraction(MOST_DRIFT)}, "
        "and tear holes that still disagree",
        _drift,
    ),
    "ream": Repair(
        200,
        ENDS,
        "opens the holes of beam and tab at that end to the drawn size, "
        f"and up to {fraction(MOST_REAMED)} more if needed",
        _opened,
        alters=True,
    ),
    "trim": Repair(
        300, ENDS, "cuts a long beam to its drawn length at that end; the holes stay", _trim, True
    ),
    "redrill": Repair(
        500,
        ENDS,
        "plugs that end's holes, and drills them as drawn, but as far along the beam as closes the miss, "
        "and no nearer its end than a hole's diameter",
        _redrill,
        alters=True,
        needs_ruling=True,
    ),
    "turn": Repair(600, _BEAM, "turns it end for end", _turn),
    "swap": Repair(700, _BEAM, "hangs the piece of the drawn mark in its place, if that is another", _swap),
    "replumb": Repair(
        600, COLUMNS, "slackens any bolts that hold it, and guys it plumb at today's temperature", _replumb
    ),
    "reset_base": Repair(
        700, COLUMNS, "brings its base to the drawn level", lambda b, c: b.having(c, level=0)
    ),
    RULING: Repair(800, _BAY, "gets the engineer's ruling, which covers all later work", lambda bay, _: bay),
    "wait": Repair(
        900,
        _BAY,
        f"until dawn, when the steel is at {MILD} F",
        lambda b, _: b.having("beam", temperature=MILD),
    ),
    "slot_base": Repair(
        1000,
        COLUMNS,
        f"slots its base plate, and moves it up to {MOST_SLOT} in all toward its grid line",
        _slot,
        True,
        True,
    ),
    "new_tab": Repair(
        1200,
        (*TABS, "infill_tab"),
        "replaces it with one as drawn; an infill tab is set out from the end now west",
        _new_tab,
        True,
    ),
    "suited_tab": Repair(
        1300,
        TABS,
        "replaces it with one as drawn, but of a reach that closes the miss",
        _suited_tab,
        True,
        True,
    ),
    "new_anchors": Repair(
        2500,
        COLUMNS,
        "sets it on its grid line",
        lambda bay, column: bay.having(column, position=0, slotted=0),
        True,
        True,
    ),
    "remake": Repair(5000, _BEAM, "replaces it with a new one, as now drawn", _remake, True),
}
