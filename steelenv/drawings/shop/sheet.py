"""A shop's sheet has one assembly or one part, its bill, and much empty paper."""

import random
from functools import partial
from itertools import product

from steelenv.drawings.barrels import squared_up
from steelenv.drawings.bill import BillRow, assembly_rows, draw_bill, piece_row
from steelenv.drawings.figure import EVEN_PENS, Figure
from steelenv.drawings.lettering import Text
from steelenv.drawings.packing import pack
from steelenv.drawings.paper import HORIZONTAL, Box
from steelenv.drawings.sheets import DrawingSheet, arrange_sheet
from steelenv.drawings.shop.detailer import DrawnDetail, ShopDetailer
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.tables import draw_table
from steelenv.steel.assembly import Assembly, Finish
from steelenv.steel.corners import COPE_RADIUS
from steelenv.steel.piece import Piece

# These are on the paper, in points. A pair is a range to draw from.
_ROW_DROP = (18, 44)
_VIEW_SPACING = (26, 70)
_COLUMN_SPACING = (50, 110)
_WIDEST_ROW = 1000
_TALLEST_COLUMN = 600
_TABLE_MARGIN = 6
_MASK_TRIM = 1.5
"""A frame fits its words so closely that a larger mask would rub it out."""
_SHIFTS = sorted(product(range(-300, 301, 12), range(-204, 205, 12)), key=lambda shift: abs(complex(*shift)))
"""The views are moved together by the least of these that takes them clear of the tables."""

_MIDDLE_X = (0.42, 0.5)
_MIDDLE_Y = (0.53, 0.6)
"""The views stand at these shares of the paper, a little to the left of its middle and above it."""

_COATINGS = {
    Finish.PAINTED: {"PREP": "SSPC-SP3", "FINISH": "SHOP PRIMER"},
    Finish.GALVANIZED: {"PREP": "SSPC-SP8", "FINISH": "GALV. A123"},
    Finish.BARE: {"FINISH": "NO PAINT"},
}


def shop_sheet(order: ShopOrder, assembly: Assembly, has_tables: bool = True) -> DrawingSheet:
    """Return an assembly's sheet. Without its tables, it has the same views in the same places."""
    draft = Draft(assembly, order)
    detail = ShopDetailer(draft).draw()
    if draft.horizontal == HORIZONTAL:
        _put_below(detail, draft.rng)
    else:
        _put_beside(detail, draft.rng)
    figures = [detail.aligned, *detail.others]
    middle = complex(draft.rng.uniform(*_MIDDLE_X), draft.rng.uniform(*_MIDDLE_Y))
    sheet = arrange_sheet(
        order,
        figures,
        draw_bill(_bill_rows(assembly, order), order.style),
        assembly.role or "PART",
        assembly.mark or assembly.main.mark,
        packer=partial(_pack_near, middle),
        shop_notes=partial(_draw_shop_notes, assembly),
    )
    sheet.indexes = {assembly.main.mark: draft.index}
    sheet.mask_trim = _MASK_TRIM
    if draft.habits.has_even_pens:
        sheet.pens = EVEN_PENS
    if not has_tables:
        sheet.figure = Figure(strokes=sheet.figure.strokes[:1])  # the border
        for figure in figures:
            sheet.figure.add(figure)
    return sheet


def shop_part_sheet(order: ShopOrder, piece: Piece) -> DrawingSheet:
    """Return the sheet of a fitting, which no assembly's sheet details."""
    return shop_sheet(order, Assembly(mark="", role="", main=squared_up(piece), quantity=piece.quantity))


def _put_below(detail: DrawnDetail, rng: random.Random) -> None:
    """Put the other views in rows under the aligned ones."""
    rows: list[list[Figure]] = []
    for view in detail.others:
        used = sum(each.box.width + _VIEW_SPACING[0] for each in rows[-1]) if rows else _WIDEST_ROW
        if used + view.box.width > _WIDEST_ROW:
            rows.append([])
        rows[-1].append(view)
    aligned = detail.aligned.box
    top = aligned.bottom
    for row in rows:
        boxes = [view.box for view in row]
        width, height = sum(box.width for box in boxes), max(box.height for box in boxes)
        gap = min(rng.uniform(*_VIEW_SPACING), (_WIDEST_ROW - width) / len(row))
        spare = aligned.width - width - gap * (len(row) - 1)
        x = aligned.left + (spare * rng.uniform(0, 0.6) if spare > 0 else spare / 2)
        top -= rng.uniform(*_ROW_DROP)
        for view, box in zip(row, boxes, strict=True):
            view.move(complex(x - box.left, top - (height - box.height) / 2 - box.top))
            x += box.width + gap
        top -= height


def _put_beside(detail: DrawnDetail, rng: random.Random) -> None:
    """Put the sections to the right of an upright column, the lowest first."""
    aligned = detail.aligned.box
    x, y = aligned.right + rng.uniform(*_COLUMN_SPACING), aligned.bottom
    width = 0.0
    for view in detail.others:
        box = view.box
        if width and y + box.height > aligned.bottom + _TALLEST_COLUMN:
            x, y, width = x + width + _VIEW_SPACING[0], aligned.bottom, 0.0
        view.move(complex(x - box.left, y - box.bottom))
        y += box.height + rng.uniform(*_VIEW_SPACING)
        width = max(width, box.width)


def _pack_near(middle: complex, boxes: list[Box], room: Box, tables: list[Box]) -> list[Box] | None:
    """Keep the boxes as they stand to each other, near that share of the room, or else pack them anew."""
    whole = Box.around(*(corner for box in boxes for corner in box.corners))
    dx = room.left + middle.real * room.width - (whole.left + whole.right) / 2
    dy = room.bottom + middle.imag * room.height - (whole.bottom + whole.top) / 2
    usable = room.grown(-_TABLE_MARGIN)
    blocked = [table.grown(_TABLE_MARGIN) for table in tables]
    for across, up in _SHIFTS:
        if usable.contains(whole.moved(dx + across, dy + up)):
            moved = [box.moved(dx + across, dy + up) for box in boxes]
            if not any(box.overlaps(table) for box in moved for table in blocked):
                return moved
    return pack(boxes, room, tables)


def _bill_rows(assembly: Assembly, order: ShopOrder) -> list[BillRow]:
    """Return the pieces, with what is loose or bought in, and then the bolts that go to the field."""
    units = order.style.units
    if not assembly.role:
        return [piece_row(assembly.main, assembly.quantity, units)]
    remarks = {fitting.piece.mark: "LOOSE" for fitting in assembly.fittings if fitting.is_loose}
    remarks |= {fitting.piece.mark: "BUY OUT" for fitting in assembly.fittings if fitting.role == "STUD"}
    rows = assembly_rows(assembly, units)
    for row in rows:
        if row.get("MARK") in remarks:
            row["REMARKS"] = remarks[row["MARK"]]
    for bolts in assembly.field_bolts:
        size = f"{units.size(bolts.diameter)} BOLT x {units.size(bolts.length)}"
        quantity = str(bolts.count * assembly.quantity)
        rows.append({"QTY": quantity, "DESCRIPTION": size, "GRADE": "A325N", "REMARKS": "FIELD"})
    if not order.style.foot_marks:
        rows = [{**row, "LENGTH": row.get("LENGTH", "").replace("'", "")} for row in rows]
    return rows


def _draw_shop_notes(assembly: Assembly, order: ShopOrder) -> tuple[Figure, Text]:
    """Return the defaults that bear on this assembly, and the label among them that gives the usual hole."""
    size = order.style.units.size
    notes = {"OPEN HOLES": size(order.usual_hole)}
    if any(fitting.weld for fitting in assembly.fittings):
        notes["WELDS"] = "E70XX"
    notes["COPE RADIUS"] = size(COPE_RADIUS)
    notes |= _COATINGS[assembly.finish] if assembly.role else {"FINISH": "SEE ASSEMBLY"}
    table = draw_table("UNLESS NOTED", list(notes), [list(notes.values())], order.style)
    return table.figure, table.rows[0][0]
