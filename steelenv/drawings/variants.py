"""A variant is a mark that a sheet makes from the piece that it draws, by a note."""

from dataclasses import dataclass

from steelenv.drawings.bill import BillRow
from steelenv.drawings.details import PieceDetail
from steelenv.drawings.styles import Style


@dataclass(frozen=True)
class SheetNotes:
    """These notes go under a sheet's first detail. They may make other marks from it."""

    lines: tuple[str, ...]
    quantities: dict[str, int]
    """The quantity of each mark that the notes make."""

    def write_under(self, detail: PieceDetail, style: Style) -> None:
        detail.add_notes(self.lines, style)

    def bill_rows(self, style: Style) -> list[BillRow]:
        """Return the rows of the marks that the notes make."""
        return [
            {"QTY": str(quantity), "MARK": mark, "DESCRIPTION": "SEE NOTE"}
            for mark, quantity in self.quantities.items()
        ]
