"""A sheet is some details and their tables, arranged on the smallest paper that holds them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from steelenv.drawings.bill import BillRow, assembly_rows, draw_bill, piece_row
from steelenv.drawings.details import PieceDetail, assembly_detail, part_detail
from steelenv.drawings.figure import USUAL_PENS, Figure, Pen, PenSet
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.lettering import Text
from steelenv.drawings.packing import pack
from steelenv.drawings.paper import POINTS_PER_INCH, Box
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.tables import draw_revision_table, draw_shop_notes
from steelenv.drawings.title_block import draw_title_block
from steelenv.drawings.variants import SheetNotes
from steelenv.errors import InputError
from steelenv.steel.assembly import Assembly
from steelenv.steel.piece import Piece

PaperSize = tuple[float, float]
"""A paper's size is its width and height in inches."""
Packer = Callable[[list[Box], Box, list[Box]], list[Box] | None]
"""A packer places boxes in a room and clear of some obstacles, as `pack` does."""

_LARGE_PAPERS = ((17, 11), (24, 18), (36, 24), (42, 30), (48, 36))
_SINGLE_PART_PAPERS = ((11, 8.5), *_LARGE_PAPERS)
_BORDER_MARGIN = 18


class PaperTooSmallError(InputError):
    """A sheet's details do not fit on the largest paper."""


@dataclass
class DrawingSheet:
    size: tuple[float, float]
    """The paper's width and height, in points."""
    figure: Figure
    indexes: dict[str, DetailIndex]
    """The index of each piece that the sheet dimensions fully, by the piece's mark."""
    usual_hole: Text
    """The label that gives the size of a hole with no call-out."""
    revision: Text
    """The label in the title block that names the revision."""
    pens: PenSet = field(default_factory=USUAL_PENS.copy)
    mask_trim: float = 0.0
    """The white behind each text is trimmed by this many points at its letters' heads and at their feet."""
    top_texts: list[Text] = field(default_factory=list)
    """The texts of the table in the top corner, which is usually the bill of material."""


def part_sheet(
    order: ShopOrder, pieces: Sequence[Piece], number: str = "", notes: SheetNotes | None = None
) -> DrawingSheet:
    """Return the sheet of a single part, or a gather sheet of several."""
    letters = section_letters()
    details = [part_detail(piece, piece.quantity, order, letters) for piece in pieces]
    rows = [piece_row(piece, piece.quantity, order.style.units) for piece in pieces]
    number = number or pieces[0].mark
    if len(pieces) == 1:
        return detail_sheet(order, details, rows, "SINGLE PART", number, notes, _SINGLE_PART_PAPERS)
    return detail_sheet(order, details, rows, "GATHER SHEET", number, notes)


def assembly_sheet(
    order: ShopOrder,
    assemblies: Sequence[Assembly],
    number: str = "",
    parts: bool = False,
    notes: SheetNotes | None = None,
) -> DrawingSheet:
    """Return the sheet of some assemblies. With `parts`, each fitting also gets a detail of its own."""
    letters = section_letters()
    details = [assembly_detail(assembly, order, letters) for assembly in assemblies]
    if parts:
        fittings = {piece.mark: piece for assembly in assemblies for piece in assembly.pieces[1:]}
        for piece in fittings.values():
            quantity = sum(assembly.quantity * assembly.count(piece) for assembly in assemblies)
            details.append(part_detail(piece, quantity, order, letters))
    rows = [row for assembly in assemblies for row in assembly_rows(assembly, order.style.units)]
    roles = sorted({assembly.role for assembly in assemblies})
    title = ", ".join(f"{role}S" for role in roles) if len(assemblies) > 1 else roles[0]
    return detail_sheet(order, details, rows, title, number or assemblies[0].mark, notes)


def section_letters() -> Iterator[str]:
    """Yield the names of a sheet's sections: A to Z without I and O, then AA, BB and so on."""
    return (letter * times for times in count(1) for letter in "ABCDEFGHJKLMNPQRSTUVWXYZ")


def detail_sheet(
    order: ShopOrder,
    details: list[PieceDetail],
    rows: list[BillRow],
    title: str,
    number: str,
    notes: SheetNotes | None,
    papers: Sequence[PaperSize] = _LARGE_PAPERS,
) -> DrawingSheet:
    """Return a sheet of the details, with a bill of material that has the rows."""
    if notes:
        notes.write_under(details[0], order.style)
        rows = rows + notes.bill_rows(order.style)
    figures = [detail.figure for detail in details]
    sheet = arrange_sheet(order, figures, draw_bill(rows, order.style), title, number, papers)
    sheet.indexes = {detail.index.piece.mark: detail.index for detail in details}
    return sheet


def arrange_sheet(
    order: ShopOrder,
    figures: list[Figure],
    top_table: Figure,
    title: str,
    number: str,
    papers: Sequence[PaperSize] = _LARGE_PAPERS,
    *,
    packer: Packer = pack,
    shop_notes: Callable[[ShopOrder], tuple[Figure, Text]] = draw_shop_notes,
) -> DrawingSheet:
    """Move the figures onto the first paper that holds them, with `top_table` in its top right corner."""
    boxes = [figure.box for figure in figures]
    for paper in map(order.style.units.paper, papers):
        blank = _blank_sheet(order, top_table.copy(), shop_notes(order), title, number, paper)
        if blank.do_tables_collide:
            continue
        sheet = blank.sheet
        places = packer(boxes, inside_border(*sheet.size), [blank.top_table, *blank.bottom_tables])
        if places:
            for figure, box, place in zip(figures, boxes, places, strict=True):
                sheet.figure.add(figure.move(complex(place.left - box.left, place.bottom - box.bottom)))
            return sheet
    raise PaperTooSmallError(f"sheet {number} does not fit on the largest paper")


def inside_border(width: float, height: float) -> Box:
    """Return the box within the border of a sheet of that size."""
    return Box(left=0, bottom=0, right=width, top=height).grown(-_BORDER_MARGIN)


@dataclass(frozen=True)
class _BlankSheet:
    """A blank sheet has only its border and its tables, and knows the room that they take."""

    sheet: DrawingSheet
    top_table: Box
    bottom_tables: list[Box]

    @property
    def do_tables_collide(self) -> bool:
        below = [table for table in self.bottom_tables if table.right > self.top_table.left]
        return self.top_table.bottom < max(table.top for table in below)


def _blank_sheet(
    order: ShopOrder,
    top_table: Figure,
    shop_notes: tuple[Figure, Text],
    title: str,
    number: str,
    paper: PaperSize,
) -> _BlankSheet:
    width, height = (POINTS_PER_INCH * side for side in paper)
    border = inside_border(width, height)
    revisions = draw_revision_table(order.revisions, order.style)
    notes, usual_hole = shop_notes
    title_block, revision = draw_title_block(order, title, number, border.width)

    title_block.move(complex(border.right, border.bottom))
    title_box = title_block.box
    _move_lower_right_to(top_table, border.right, border.top - top_table.box.height)
    _move_lower_right_to(revisions, border.right, title_box.top)
    if order.style.title_block == "strip":
        _move_lower_right_to(notes, border.left + notes.box.right, title_box.top)
    else:
        _move_lower_right_to(notes, title_box.left, border.bottom)

    figure = Figure()
    figure.rectangle(*border.corners, Pen.BORDER)
    for table in (top_table, revisions, notes, title_block):
        figure.add(table)
    sheet = DrawingSheet(
        size=(width, height),
        figure=figure,
        indexes={},
        usual_hole=usual_hole,
        revision=revision,
        top_texts=top_table.texts,
    )
    return _BlankSheet(
        sheet=sheet, top_table=top_table.box, bottom_tables=[revisions.box, notes.box, title_box]
    )


def _move_lower_right_to(table: Figure, x: float, y: float) -> None:
    box = table.box
    table.move(complex(x - box.right, y - box.bottom))
