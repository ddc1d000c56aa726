"""A generated set is planned sheet by sheet, and drawn from those plans only when it is needed."""

import gzip
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from steelenv.contract.tasks import Task
from steelenv.drawings.pdf import pdf
from steelenv.drawings.sheets import DrawingSheet, assembly_sheet, part_sheet
from steelenv.drawings.shop_order import ShopOrder
from steelenv.errors import InputError, printable
from steelenv.families.takeoff.files import PLANS, Index, Sheet
from steelenv.jobs.seeded import hash_sheet_text, hash_texts
from steelenv.pages.binding import Excerpt, bind
from steelenv.records import checked, fields_of, line, parse, require_format
from steelenv.steel.assembly import Assembly
from steelenv.steel.piece import Piece

FORMAT = 2
_SHEETS_AT_ONCE = 40
"""A drawn sheet takes far more memory than its PDF, so only this many are held at a time."""


@dataclass(frozen=True, kw_only=True)
class SheetPlan:
    """A plan is all that one sheet is drawn from: some assemblies, or else some fittings alone."""

    number: str
    order: ShopOrder
    assemblies: tuple[Assembly, ...] = ()
    parts: tuple[Piece, ...] = ()

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """The pieces that the sheet dimensions fully."""
        return (*(assembly.main for assembly in self.assemblies), *self.parts)

    def draw(self) -> DrawingSheet:
        if self.assemblies:
            return assembly_sheet(self.order, self.assemblies, self.number)
        return part_sheet(self.order, self.parts, self.number)


@dataclass(frozen=True, kw_only=True)
class DrawnSet:
    pdf: bytes
    index: Index
    wording: str
    """This is a hash of all that the sheets say."""


@dataclass(frozen=True)
class _PlansNote:
    sheets: tuple[SheetPlan, ...]


def draw_set(plans: Sequence[SheetPlan]) -> DrawnSet:
    volumes, entries, wordings = [], [], []
    for start in range(0, len(plans), _SHEETS_AT_ONCE):
        some = plans[start : start + _SHEETS_AT_ONCE]
        sheets = [plan.draw() for plan in some]
        volumes.append(pdf(sheets))
        for plan, sheet in zip(some, sheets, strict=True):
            width, height = map(round, sheet.size)
            marks = tuple(piece.mark for piece in plan.pieces)
            entries.append(Sheet(number=plan.number, size=(width, height), marks=marks))
            wordings.append(hash_sheet_text([sheet]))
    whole = volumes[0] if len(volumes) == 1 else bind(map(Excerpt, volumes))
    return DrawnSet(pdf=whole, index=Index(sheets=tuple(entries)), wording=hash_texts(wordings))


def plans_note(plans: Sequence[SheetPlan]) -> bytes:
    """Return the note from which a saved task's sheets can be drawn again, with no seed."""
    return gzip.compress(line({"format": FORMAT, **fields_of(_PlansNote(tuple(plans)))}), mtime=0)


def read_plans(task: Task) -> Sequence[SheetPlan]:
    """Return the plans of a task's sheets. A job that was read from files has none."""
    notes, place = task.notes, task.place_of(PLANS)
    if PLANS not in notes:
        return ()
    try:
        record = parse(gzip.decompress(notes[PLANS]), place)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(printable(f"{place}: it is damaged: {error}")) from None
    require_format(record, FORMAT, place, oldest=1)
    return checked(_PlansNote, record, place).sheets
