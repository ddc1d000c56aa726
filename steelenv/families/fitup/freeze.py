"""Makes the family's tasks, and writes its frozen list: `python -m steelenv.families.fitup.freeze`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle
from random import Random

from steelenv.connections.strength import capacities
from steelenv.erection.bay import EDGE, PITCH, SIDES, TOP, Bay, Drawing, Error
from steelenv.erection.instruments import MEASURES
from steelenv.erection.pose import Pose
from steelenv.erection.tolerances import broken_rules, connection, excesses
from steelenv.families.fitup.attempt import rehearsed
from steelenv.families.fitup.expert import Expert
from steelenv.families.fitup.family import FROZEN
from steelenv.families.fitup.faults import HERRINGS, Plan, herring, plans, planted
from steelenv.families.fitup.keys import Key, Par
from steelenv.families.fitup.tasks import TIER
from steelenv.families.tools.floors import Floor, floor_of
from steelenv.families.tools.frozen import frozen_text
from steelenv.jobs.generator.generate import generate

VERSION = 1
EASY = plans("""
short: short_beam beam, short_beam beam, holes_misplaced east_end, holes_misplaced west_end
long: long_beam beam, long_beam beam, long_beam beam, holes_misplaced east_end
far_short: short_beam beam, short_beam beam, wrong_piece beam, wrong_piece beam
bolts: wrong_pitch east_end, wrong_pitch west_end, wrong_pitch east_tab, small_holes east_end
bolts: small_holes west_end, small_holes west_tab
level: holes_misplaced east_end
infill: beam_turned beam, beam_turned beam, beam_turned beam, wrong_piece beam, tab_misplaced infill_tab
""")
"""The fault is in the beam or the holes, where a crew looks first."""
MEDIUM = plans("""
short: tab_misplaced west_tab, column_leaning east_column, column_leaning west_column
short: anchors_misplaced east_column, old_revision beam
long: tab_misplaced east_tab, column_leaning east_column, column_leaning west_column
long: anchors_misplaced east_column, old_revision beam, hot_steel beam, hot_steel beam
far_short: old_revision beam, anchors_misplaced east_column
hair: within_tolerance bay, within_tolerance bay, within_tolerance bay, tab_misplaced east_tab
hair: tab_misplaced west_tab, holes_misplaced west_end
level: base_off_level east_column, base_off_level west_column, tab_misplaced west_tab
infill: old_revision beam
""")
MISLEADING = plans("""
short: short_beam beam, column_leaning east_column, short_beam beam, anchors_misplaced east_column
long: tab_misplaced west_tab, hot_steel beam, long_beam beam, column_leaning west_column
short: anchors_misplaced east_column
hair: within_tolerance bay
infill: tab_misplaced infill_tab
level: base_off_level west_column
""")
"""Each gets the next of the red herrings."""
FIRSTS = plans("""
short: anchors_misplaced east_column, column_leaning west_column, column_leaning east_column
short: old_revision beam, short_beam beam, tab_misplaced east_tab
long: hot_steel beam, long_beam beam, column_leaning east_column
far_short: wrong_piece beam
bolts: wrong_pitch west_tab, small_holes east_tab
""")
SECONDS = plans("""
part: short_beam beam, tab_misplaced east_tab, holes_misplaced west_end
level: base_off_level east_column
bolts: wrong_pitch east_tab
infill: beam_turned beam
level: tab_misplaced east_tab, base_off_level west_column
bolts: small_holes west_end
level: base_off_level east_column
infill: old_revision beam
level: holes_misplaced west_end
""")
"""In pairs with the firsts, whose symptom is the one that the crew reports."""

Recipe = tuple[str, Sequence[Plan], str]
RECIPES: list[Recipe] = [
    *(("easy", [plan], "") for plan in EASY),
    *(("medium", [plan], "") for plan in MEDIUM),
    *(("hard", [plan], name) for plan, name in zip(MISLEADING, cycle(HERRINGS))),
    *(("hard", pair, "") for pair in zip(FIRSTS, SECONDS, strict=True)),
]
_LOAD = 0.6
"""Of the capacity as drawn."""


def freeze() -> str:
    return frozen_text(VERSION, map(task, range(len(RECIPES))))


def task(number: int) -> tuple[str, str, Key]:
    """A bay is passed over for its geometry alone, and never for how the expert does on it."""
    kind, chosen, misleading = RECIPES[number]
    for attempt in count():
        dice = Random(f"fitup 1 {number} {attempt}")
        frame = generate(dice.getrandbits(52), 2)
        for drawing in _drawings(floor_of(frame, 0), dice):
            if is_fair(key := key_of(drawing, chosen, misleading, dice)):
                site = rehearsed(key, Expert().play())
                return (
                    f"{frame.name}-{drawing.mark}-{TIER}",
                    kind,
                    replace(key, par=Par(len(site.actions), site.bill)),
                )
    raise AssertionError


def key_of(drawing: Drawing, chosen: Sequence[Plan], misleading: str, dice: Random) -> Key:
    faults, odd = [], None
    for plan in chosen:
        drawing, fault = planted(plan, drawing, dice)
        faults.append(fault)
    if misleading:
        drawing, odd = herring(misleading, drawing, dice)
    return Key(dice.getrandbits(52), chosen[0].symptom, drawing, tuple(faults), odd, Par(1, 0))


def is_fair(key: Key) -> bool:
    """The crew's report is true, the bay is sound but for its faults, and each stands out of the noise."""
    sound = key.without(*key.faults)
    found = [
        abs(each.error) - each.limit - 3 * MEASURES[each.what].instrument.noise
        for each in excesses(key.built)
    ]
    return shows(key.built, key.symptom) and min(found, default=0) >= 0 and not [*broken_rules(sound)]


def shows(bay: Bay, symptom: str) -> bool:
    pose = Pose(bay)
    is_bolted = all(pose.bolts_in(side) == bay.drawing.rows for side in SIDES)
    return {
        "short": 0.53 < pose.miss < 0.97,
        "long": 0.53 < -pose.miss < 0.97,
        "far_short": pose.miss > 1.03,
        "hair": 0 < pose.miss < 0.22 and not pose.bolts_in("east"),
        "bolts": abs(pose.miss) < 1 / 32 and not is_bolted,
        "level": is_bolted and abs(pose.rise) > 0.53,
        "infill": is_bolted and abs(pose.infill_miss) > 3,
    }[symptom]


def _drawings(floor: Floor, dice: Random) -> Iterator[Drawing]:
    """Of each girder that has another beyond it, and a beam that frames into its side off its middle."""
    shapes = {shape.name: shape for shape in floor.shapes}
    girders = [member for member in floor.members if member.is_girder]
    for girder, beyond in ((g, h) for g in girders for h in girders if g.end == h.start):
        west, east, last = (shapes[floor.columns[name]] for name in (*girder.supports, beyond.supports[1]))
        beam, start = shapes[girder.section], girder.start[0]
        bays = girder.end[0] - start, beyond.end[0] - beyond.start[0]
        stations = [m.start[0] - start for m in floor.members if girder.mark in m.supports]
        # With room for holes that are an inch too low.
        rows = min(int((beam.d - beam.k - TOP - EDGE - 1) / PITCH) + 1, 5)
        if rows < 3 or not (stations := [at for at in stations if abs(at - bays[0] / 2) > 12]):
            continue
        change = dice.choice(
            [("length", 0), ("length", 0.625), ("length", -0.625), ("length", -6), ("infill", 9)]
        )
        drawing = Drawing(
            dice.randrange(11, 90),
            dice.choice((2, 3)),
            Error("beam", *change),
            beam,
            (west, east, last),
            bays,
            floor.level,
            12 * dice.randrange(120, 160, 5),
            dice.choice(stations) - west.d / 2 - 1,
            dice.choice((0.75, 0.875)),
            rows,
            dice.choice((5 / 16, 3 / 8)),
            0,
        )
        least = min(kips for side in SIDES for kips in capacities(*connection(drawing.bay, side)).values())
        yield replace(drawing, load=round(_LOAD * least, 1))


if __name__ == "__main__":
    FROZEN.write_text(freeze())
