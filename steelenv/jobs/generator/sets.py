"""Makes drawing sets in the older manner: one sheet in several issues, whose notes make three more marks.

The four variants are the piece as drawn, its opposite hand, the exception ("same as, except"), and that
one's opposite hand. One of them is a piece of the job, and the sheet is worked out backwards from it.
Lengths are in millimetres.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from steelenv.drawings.variants import LengthChange, SheetNotes
from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.alterations import free_stretches, opposite, redrilled, stretched
from steelenv.jobs.likeness import has_clear_hand
from steelenv.steel.assembly import Assembly
from steelenv.steel.catalogue import find_shape
from steelenv.steel.inches import INCH, inches, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section

Alteration = Callable[[Assembly], Assembly]

_VARIANTS = _DRAWN, _DRAWN_OPPOSITE, _EXCEPTION, _EXCEPTION_OPPOSITE = range(4)
_VARIANT_ODDS = (_DRAWN, *[_DRAWN_OPPOSITE] * 2, *[_EXCEPTION] * 2, *[_EXCEPTION_OPPOSITE] * 3)
"""The job's own piece is most often the variant that takes most notes to reach."""

_MOVING_END = 24 * INCH
"""When a note changes the length, this much of the right end moves."""
_ROOM_BEFORE, _ROOM_AFTER = 16 * INCH, 8 * INCH
"""This much free length before and after that station leaves no doubt about what moves, in any issue."""
_HOLE_SIXTEENTHS = range(9, 18)
"""These are the usual bolt holes, from 9/16 to 1 1/16."""
_LONG_STRETCH = 12 * INCH
"""A revision changes a longer stretch by up to 3 inches, and a shorter one by up to 3/4."""
_UNREVISED_END = 44 * INCH
"""No stretch this near the right end gives way in a revision, so it stays clear of what a note moves."""
_NEARBY_NUMBERS = 40
"""An invented mark takes one of this many free numbers near the real one, so that neither stands out."""
_NUMBERS_PAST_LAST = 8
"""It may go this far past the job's last number, so that there are always enough."""


@dataclass(frozen=True)
class _Note:
    """A note is one line under "same as, except"."""

    words: str
    alter: Alteration
    extra_length: float = 0.0


@dataclass(frozen=True)
class _Change:
    """A change is a note together with the one that undoes it."""

    forward: _Note
    backward: _Note


@dataclass(frozen=True)
class DrawingSet:
    """A drawing set is the issues of one sheet, and the notes that each of them carries."""

    issues: tuple[Assembly, ...]
    """They are as drawn, the oldest first. A loose piece is an assembly with no mark or role."""
    withdrawn: Assembly
    """This is the issue before the oldest. The set lacks its sheet, but the oldest's clouds refer to it."""
    marks: tuple[str, ...]
    """There is a piece mark for each of the four variants."""
    assembly_marks: tuple[str, ...]
    quantities: tuple[int, ...]
    exceptions: tuple[_Note, ...]
    """Together they make the exception from what is drawn."""

    def variants(self, issue: Assembly) -> list[Assembly]:
        """Return the four variants, as the notes make them from one issue."""
        exception = issue
        for note in self.exceptions:
            exception = note.alter(exception)
        forms = (issue, opposite(issue), exception, opposite(exception))
        return [
            replace(form, mark=assembly_mark, main=replace(form.main, mark=mark), quantity=quantity)
            for form, mark, assembly_mark, quantity in zip(
                forms, self.marks, self.assembly_marks, self.quantities, strict=True
            )
        ]

    def pieces(self, issue: Assembly) -> list[Piece]:
        """Return the main piece of each variant."""
        return [variant.main for variant in self.variants(issue)]

    def notes(self, issue: Assembly) -> SheetNotes:
        """Return the notes that make the other three variants from one issue."""
        names = [
            f"{assembly_mark} ({mark})" if assembly_mark else mark
            for assembly_mark, mark in zip(self.assembly_marks, self.marks, strict=True)
        ]

        def required(variant: int) -> str:
            return f"{names[variant]}: {self.quantities[variant]} REQ'D"

        lines = (
            f"{required(_DRAWN_OPPOSITE)}, OPP. HAND TO {names[_DRAWN]}",
            f"{required(_EXCEPTION)}, SAME AS {names[_DRAWN]} EXCEPT",
            *(f"- {note.words}" for note in self.exceptions),
            f"{required(_EXCEPTION_OPPOSITE)}, OPP. HAND TO {names[_EXCEPTION]}",
        )
        change = None
        if extra := sum(note.extra_length for note in self.exceptions):
            change = LengthChange(mark=self.marks[_EXCEPTION], station=_moving_station(issue), extra=extra)
        _, *undrawn = self.variants(issue)
        return SheetNotes(lines=lines, variants=tuple(undrawn), length_change=change)


def drawing_set(frame: Frame, wanted: Assembly) -> DrawingSet | None:
    """Return a set that has the wanted assembly as one variant.

    Return None if its main piece has no hand, or nothing that a note or a revision could change.
    """
    if wanted.role == "COLUMN" or not free_stretches(wanted) or not has_clear_hand(wanted.main):
        return None
    rng = random.Random(f"set {frame.name} {wanted.main.mark}")
    variant = rng.choice(_VARIANT_ODDS)
    drawn = opposite(wanted) if variant in (_DRAWN_OPPOSITE, _EXCEPTION_OPPOSITE) else wanted
    possible = _possible_changes(drawn, rng)
    if not possible:
        return None
    changes = rng.sample(possible, min(len(possible), rng.choice((1, 2, 2))))
    if variant in (_EXCEPTION, _EXCEPTION_OPPOSITE):
        # The sheet draws a changed piece, and its notes lead back to the wanted one.
        for change in changes:
            drawn = change.forward.alter(drawn)
        exceptions = [change.backward for change in changes]
    else:
        exceptions = [change.forward for change in changes]

    marks = _variant_marks(wanted.main.mark, [piece.mark for piece in frame.pieces], variant, rng)
    if wanted.mark:
        assembly_marks = _variant_marks(wanted.mark, [each.mark for each in frame.assemblies], variant, rng)
    else:
        assembly_marks = [""] * len(_VARIANTS)
    quantities = [
        wanted.quantity if each == variant else rng.choice((1, 1, 2, wanted.quantity)) for each in _VARIANTS
    ]

    main = replace(drawn.main, mark=marks[_DRAWN], quantity=quantities[_DRAWN])
    issues = [replace(drawn, mark=assembly_marks[_DRAWN], main=main, quantity=quantities[_DRAWN])]
    for _ in range(rng.choice((1, 1, 2))):
        issues.insert(0, _earlier_issue(issues[0], rng))
    return DrawingSet(
        issues=tuple(issues),
        withdrawn=_earlier_issue(issues[0], rng),
        marks=tuple(marks),
        assembly_marks=tuple(assembly_marks),
        quantities=tuple(quantities),
        exceptions=tuple(exceptions),
    )


def _possible_changes(assembly: Assembly, rng: random.Random) -> list[_Change]:
    changes = (
        _length_change(assembly, rng),
        _hole_change(assembly.main, rng),
        _thickness_change(assembly.main, rng),
    )
    return [change for change in changes if change]


def _length_change(assembly: Assembly, rng: random.Random) -> _Change | None:
    station = _moving_station(assembly)
    stretches = free_stretches(assembly)
    if not any(low <= station - _ROOM_BEFORE and station + _ROOM_AFTER <= high for low, high in stretches):
        return None
    extra_sixteenths = rng.choice((-1, 1)) * rng.randrange(8, 96, 2)
    return _Change(forward=_length_note(extra_sixteenths), backward=_length_note(-extra_sixteenths))


def _moving_station(assembly: Assembly) -> float:
    return assembly.main.ends[1] - _MOVING_END


def _length_note(extra_sixteenths: int) -> _Note:
    extra = extra_sixteenths * INCH / 16
    return _Note(
        words="DIMENSIONS AS TABULATED",
        alter=lambda assembly: stretched(assembly, _moving_station(assembly), extra),
        extra_length=extra,
    )


def _hole_change(piece: Piece, rng: random.Random) -> _Change | None:
    """Change one size of round hole by an eighth, to a size that the piece does not yet have."""
    diameters = {sixteenths(hole.diameter): hole.diameter for hole in piece.holes}
    slotted = {sixteenths(hole.diameter) for hole in piece.holes if hole.travel}
    options = []
    for old in sorted(set(diameters) - slotted):
        for new in (old - 2, old + 2):
            if new in _HOLE_SIXTEENTHS and new not in diameters:
                options.append((diameters[old], round(new * INCH / 16, 2)))
    if not options:
        return None
    old_diameter, new_diameter = rng.choice(options)
    return _Change(
        forward=_hole_note(old_diameter, new_diameter), backward=_hole_note(new_diameter, old_diameter)
    )


def _hole_note(old: float, new: float) -> _Note:
    words = f'{inches(sixteenths(old))}" HOLES ARE {inches(sixteenths(new))}"'
    return _Note(words=words, alter=partial(redrilled, old=old, new=new))


def _thickness_change(piece: Piece, rng: random.Random) -> _Change | None:
    """Cut an angle from a slightly thinner or thicker section, if the catalogue has one."""
    if piece.kind is not Kind.ANGLE:
        return None
    legs = piece.section.name.rpartition("X")[0]
    thickness = sixteenths(piece.section.web_thickness)
    candidates = [find_shape(f"{legs}X{inches(thickness + step)}") for step in (-1, 1, 2)]
    sections = [section for section in candidates if section]
    if not sections:
        return None
    return _Change(forward=_section_note(rng.choice(sections)), backward=_section_note(piece.section))


def _section_note(section: Section) -> _Note:
    def cut_from_section(assembly: Assembly) -> Assembly:
        return replace(assembly, main=replace(assembly.main, section=section))

    return _Note(words=f"CUT FROM {section.name}", alter=cut_from_section)


def _earlier_issue(assembly: Assembly, rng: random.Random) -> Assembly:
    """Return the assembly with one free stretch a little longer.

    If it can, a long stretch further on gives way, so that the length stays and only some holes have moved.
    """
    stretches = free_stretches(assembly)
    index = rng.randrange(len(stretches))
    low, high = stretches[index]
    limit_in_sixteenths = 13 if high - low < _LONG_STRETCH else 48
    extra = rng.randrange(4, limit_in_sixteenths, 2) * INCH / 16
    longer = stretched(assembly, (low + high) / 2, extra)
    for later_low, later_high in stretches[index + 1 :]:
        if later_high - later_low > _LONG_STRETCH and later_high < assembly.main.ends[1] - _UNREVISED_END:
            shifted = stretched(longer, later_low + extra + _LONG_STRETCH / 2, -extra)
            if shifted.main.holes != assembly.main.holes:
                return shifted
    return longer


def _variant_marks(real_mark: str, job_marks: list[str], variant: int, rng: random.Random) -> list[str]:
    """Return a mark for each variant: the real one for this variant, and three that the job does not have."""
    letter, real_number = real_mark[0], int(real_mark[1:])
    taken = {int(mark[1:]) for mark in job_marks}
    nearby = range(max(real_number - _NEARBY_NUMBERS, 1), max(taken) + _NUMBERS_PAST_LAST + 1)
    free = [number for number in nearby if number not in taken][:_NEARBY_NUMBERS]
    marks = [f"{letter}{number}" for number in rng.sample(free, len(_VARIANTS) - 1)]
    marks.insert(variant, real_mark)
    return marks
