"""Faults and red herrings, each as errors in the bay's sizes. What they do is left to the geometry."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from steelenv.erection.bay import Drawing, Error, piece_of
from steelenv.erection.pose import EXPANSION
from steelenv.erection.tolerances import limits
from steelenv.families.fitup.keys import Fault


class Plan(NamedTuple):
    symptom: str
    cause: str
    part: str


def plans(text: str) -> list[Plan]:
    """From lines such as `short: short_beam beam, tab_misplaced west_tab`."""
    lines = (line.split(":") for line in text.strip().splitlines())
    return [Plan(symptom.strip(), *each.split()) for symptom, rest in lines for each in rest.split(",")]


_SIZES = {
    "short": (0.55, 0.68),
    "long": (-0.68, -0.55),
    "part": (0.27, 0.3),
    "hair": (0.17, 0.21),
    "far_short": (1.5, 2),
    "level": (0.7, 1),
    "infill": (6, 18),
    "bolts": (0, 0),
}
"""How much of the symptom a fault makes. `part` is for one that adds to another's miss."""
HERRINGS = ("both_lean", "sweep", "paint_revision", "scuff")


def planted(plan: Plan, drawing: Drawing, dice: Random) -> tuple[Drawing, Fault]:
    """An old revision also needs its place in the drawing's log."""
    size = round(dice.uniform(*_SIZES[plan.symptom]), 2)
    if plan.symptom == "far_short" and piece_of(plan.part) == "beam":
        size = dice.choice((2, 3, 6, 12))
    if plan.symptom in ("level", "infill") and plan.cause != "holes_misplaced":
        size *= dice.choice((-1, 1))
    errors = _errors(plan, size, drawing, dice)
    if plan.cause == "old_revision":
        drawing = replace(drawing, change=errors[0])
    return drawing, Fault(plan.cause, plan.part, tuple(errors))


def herring(name: str, drawing: Drawing, dice: Random) -> tuple[Drawing, Fault]:
    lean = round(drawing.height / 700, 2) * dice.choice((-1, 1))
    errors = {
        "both_lean": [Error(column, "lean", lean) for column in ("west_column", "east_column")],
        "sweep": [Error("beam", "sweep", round(0.6 * limits(drawing)["sweep"], 2))],
        "paint_revision": [Error("beam", "revision", -1)],
        "scuff": [Error("beam", "scuffs", 1)],
    }[name]
    if name == "paint_revision":
        drawing = replace(drawing, change=Error("beam", "length", 0))
    return drawing, Fault(name, "bay" if name == "both_lean" else "beam", tuple(errors))


def _errors(plan: Plan, size: float, drawing: Drawing, dice: Random) -> list[Error]:
    symptom, cause, part = plan
    length, outward = drawing.bay.beam.length, -size if part.startswith("west") else size
    of_beam = Error("beam", "infill", size) if symptom == "infill" else Error("beam", "length", -size)
    match cause:
        case "old_revision":
            return [of_beam._replace(amount=round(of_beam.amount * 8) / 8), Error("beam", "revision", -1)]
        case "wrong_piece":
            return [
                of_beam._replace(amount=round(of_beam.amount)),
                Error("beam", "number", dice.choice((1, 9, 10))),
            ]
        case "beam_turned":
            return [Error("beam", "infill", length - 2 * drawing.infill), Error("beam", "turns", 1)]
        case "holes_misplaced" | "tab_misplaced" if symptom == "level":
            return [Error(part, "top", size)]
        case "holes_misplaced" | "tab_misplaced" if symptom != "infill":
            return [Error(part, "line", size if cause == "holes_misplaced" else -size)]
        case "wrong_pitch":
            return [Error(part, "pitch", -0.25)]
        case "small_holes":
            return [Error(part, "size", -0.125)]
        case "column_leaning":
            return [Error(part, "lean", outward)]
        case "anchors_misplaced":
            return [Error(part, "position", outward)]
        case "base_off_level":
            return [Error(part, "level", size)]
        case "hot_steel":
            return [Error("beam", "temperature", round(-size / EXPANSION / (drawing.run + length)))]
        case "within_tolerance":
            return _stacked(size, dice)
        case _:
            return [of_beam]


def _stacked(size: float, dice: Random) -> list[Error]:
    sizes = [("east_column", "lean", 1), ("east_column", "position", 1), ("west_column", "lean", -1)]
    shares = zip(dice.sample(sizes, 2), (0.8, 0.2), strict=True)
    return [Error(part, name, round(sign * share * size, 3)) for (part, name, sign), share in shares]
