"""A variant is a mark that a sheet makes from the piece that it draws, by a note.

Where a variant is longer or shorter, each dimension that differs is given a name, and a table has its values.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from steelenv.drawings.bill import BillRow, assembly_rows, piece_row
from steelenv.drawings.details import PieceDetail
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.styles import Style
from steelenv.drawings.tables import draw_table
from steelenv.steel.assembly import Assembly

TABLE_CORNER = "MARK"
"""This heads the first column of the table of dimensions."""
_TABLE_GAP = 10


class EqualStepsError(Exception):
    """One label, such as 4@3=1'-0, gives several steps of which only one differs, so it cannot be named."""


class LengthChange(NamedTuple):
    """The variant `mark` has `extra` millimetres more steel at a station, and all past there moves along."""

    mark: str
    station: float
    extra: float


@dataclass(frozen=True)
class SheetNotes:
    """These notes go under a sheet's first detail. They may make other marks from it."""

    lines: tuple[str, ...]
    variants: tuple[Assembly, ...] = ()
    """These are what the notes make. A loose piece is an assembly with no mark or role."""
    length_change: LengthChange | None = None

    def write_under(self, detail: PieceDetail, style: Style) -> None:
        detail.add_notes(self.lines, style)
        if self.length_change:
            _tabulate(detail, self.length_change, style)

    def bill_rows(self, style: Style) -> list[BillRow]:
        """Return the rows of each variant and of its main piece."""
        rows = []
        for variant in self.variants:
            if variant.role:
                marks = variant.mark, variant.main.mark
                rows += [row for row in assembly_rows(variant, style.units) if row.get("MARK") in marks]
            else:
                rows.append(piece_row(variant.main, variant.quantity, style.units))
        return rows


def _tabulate(detail: PieceDetail, change: LengthChange, style: Style) -> None:
    """Put a name in place of each figure that the change alters, and their table under the detail."""
    figures = list(_changed_figures(detail, change.station, style))
    lengths = sorted({steps for _, steps in figures}, reverse=True)
    names = {steps: f"D{number}" for number, steps in enumerate(lengths, start=1)}
    for text, steps in figures:
        section, times, _ = text.words.rpartition(" x ")
        _reword(text, section + times + names[steps], style)

    extra = style.units.steps(change.extra)
    rows = [
        [mark, *(style.format_length(steps + more) for steps in lengths)]
        for mark, more in ((detail.index.piece.mark, 0), (change.mark, extra))
    ]
    table = draw_table("", [TABLE_CORNER, *names.values()], rows, style).figure
    box = detail.figure.box
    table.move(complex((box.left + box.right - table.box.width) / 2, box.bottom - _TABLE_GAP))
    detail.figure.add(table)
    detail.index.notes += table.texts


def _changed_figures(detail: PieceDetail, station: float, style: Style) -> Iterator[tuple[Text, int]]:
    """Yield each label that measures across the station, with the number of steps that it gives."""
    index = detail.index
    if index.size:
        yield index.size, style.units.steps(index.piece.length)
    for span in (*index.spans, *detail.fitting_spans):
        low, high = min(span.stations), max(span.stations)
        if span.axis != "x" or not low < station < high:
            continue
        if len(span.stations) > 2:
            raise EqualStepsError(span.text.words)
        # A chain is rounded from its datum, so one link of it may be a step off its own length.
        nearest = style.units.steps(high - low)
        printed = span.text.words.rpartition(" x ")[2].split()
        steps = next(n for n in range(nearest - 1, nearest + 2) if style.format_length(n).split() == printed)
        yield span.text, steps


def _reword(text: Text, words: str, style: Style) -> None:
    """Give a label shorter words, where it stands."""
    new = typeset(words, style, max(run.size for run in text.runs))
    text.words, text.runs, text.width, text.height = new.words, new.runs, new.width, new.height
