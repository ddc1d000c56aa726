"""Drawing sets in the older manner: one sheet in several issues, whose notes make three more marks from it.

One of the four marks is a piece of the job. The sheet is worked out backwards from that one.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from steelenv.drawings.sheets import Notes
from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.alterations import gaps, opposite, redrilled, stretched
from steelenv.jobs.likeness import has_clear_hand
from steelenv.steel.assembly import Assembly
from steelenv.steel.catalogue import find_shape
from steelenv.steel.inches import INCH, inches, sixteenths
from steelenv.steel.section import Kind

Alteration = Callable[[Assembly], Assembly]


@dataclass(frozen=True)
class DrawingSet:
    issues: tuple[Assembly, ...]
    """As drawn, the oldest first. A loose piece is an assembly with no mark or role."""
    notes: Notes


def drawing_set(frame: Frame, wanted: Assembly) -> DrawingSet | None:
    """None if the piece has no hand, or nothing that a note or a revision could change."""
    if wanted.role == "COLUMN" or not gaps(wanted) or not has_clear_hand(wanted.main):
        return None
    dice = random.Random(f"set {frame.name} {wanted.main.mark}")
    place = dice.choice(
        (0, 1, 1, 2, 2, 3, 3, 3)
    )  # as drawn, its opposite, the exception, or that one's opposite
    drawn = opposite(wanted) if place % 2 else wanted
    if not (options := list(_exceptions(drawn, dice))):
        return None
    exceptions = dice.sample(options, min(len(options), dice.choice((1, 2, 2))))
    for _, there, _ in exceptions if place > 1 else ():
        drawn = there(drawn)
    lines = [f"- {forwards if place < 2 else back}" for forwards, _, back in exceptions]

    marks = _unused(wanted.main.mark, [piece.mark for piece in frame.pieces], place, dice)
    ships = (
        _unused(wanted.mark, [each.mark for each in frame.assemblies], place, dice)
        if wanted.mark
        else [""] * 4
    )
    names = [f"{ship} ({mark})" if ship else mark for ship, mark in zip(ships, marks, strict=True)]
    counts = [wanted.quantity if n == place else dice.choice((1, 1, 2, wanted.quantity)) for n in range(4)]
    notes = (
        f"{names[1]}: {counts[1]} REQ'D, OPP. HAND TO {names[0]}",
        f"{names[2]}: {counts[2]} REQ'D, SAME AS {names[0]} EXCEPT",
        *lines,
        f"{names[3]}: {counts[3]} REQ'D, OPP. HAND TO {names[2]}",
    )
    main = replace(drawn.main, mark=marks[0], quantity=counts[0])
    issues = [replace(drawn, mark=ships[0], main=main, quantity=counts[0])]
    for _ in range(dice.choice((1, 1, 2))):
        issues.insert(0, _earlier(issues[0], dice))
    return DrawingSet(tuple(issues), Notes(notes, {ships[n] or marks[n]: counts[n] for n in (1, 2, 3)}))


def _exceptions(assembly: Assembly, dice: random.Random) -> Iterator[tuple[str, Alteration, str]]:
    """Each alteration, between the words that call for it and those that undo it."""
    main = assembly.main
    station = main.ends[1] - 24 * INCH
    # The room on each side leaves no doubt about what moves, in any issue.
    if any(low <= station - 16 * INCH and station + 8 * INCH <= high for low, high in gaps(assembly)):
        count = dice.choice((-1, 1)) * dice.randrange(8, 96, 2)
        words = [
            f"{inches(abs(count))}\" {way}. HOLES & CUTS WITHIN 2'-0 OF RIGHT END MOVE WITH IT"
            for way in ("LONGER", "SHORTER")
        ]
        yield words[count < 0], lambda each: stretched(each, station, count * INCH / 16), words[count > 0]
    sizes = {sixteenths(hole.diameter): hole.diameter for hole in main.holes}
    slotted = {sixteenths(hole.diameter) for hole in main.holes if hole.travel}
    pairs = [
        (a, b)
        for a in sorted(set(sizes) - slotted)
        for b in (a - 2, a + 2)
        if 9 <= b <= 17 and b not in sizes
    ]
    if pairs:
        old, new = dice.choice(pairs)
        words = [f'{inches(a)}" HOLES ARE {inches(b)}"' for a, b in ((old, new), (new, old))]
        yield words[0], lambda each: redrilled(each, sizes[old], round(new * INCH / 16, 2)), words[1]
    if main.kind is Kind.ANGLE:
        legs, thickness = main.section.name.rpartition("X")[0], sixteenths(main.section.web_thickness)
        if others := [
            *filter(None, (find_shape(f"{legs}X{inches(thickness + step)}") for step in (-1, 1, 2)))
        ]:
            section = dice.choice(others)
            words = [f"CUT FROM {name}" for name in (section.name, main.section.name)]
            yield words[0], lambda each: replace(each, main=replace(each.main, section=section)), words[1]


def _earlier(assembly: Assembly, dice: random.Random) -> Assembly:
    """With one gap a little longer. A long one further on gives way, so that only some holes have moved."""
    found = gaps(assembly)
    index = dice.randrange(len(found))
    (low, high), *rest = found[index:]
    extra = dice.randrange(4, 13 if high - low < 12 * INCH else 48, 2) * INCH / 16
    longer = stretched(assembly, (low + high) / 2, extra)
    roomy = [a for a, b in rest if b - a > 12 * INCH and b < assembly.main.ends[1] - 44 * INCH]
    shifted = (stretched(longer, start + extra + 6 * INCH, -extra) for start in roomy)
    return next((each for each in shifted if each.main.holes != assembly.main.holes), longer)


def _unused(own: str, taken: list[str], place: int, dice: random.Random) -> list[str]:
    """Four marks like this one, which is among them. The job has none of the others."""
    numbers = {int(mark[1:]) for mark in taken}
    free = [n for n in range(max(int(own[1:]) - 40, 1), max(numbers) + 9) if n not in numbers][:40]
    marks = [f"{own[0]}{number}" for number in dice.sample(free, 3)]
    return [*marks[:place], own, *marks[place:]]
