"""The connection schedule: a design as a table."""

import csv
import io
import re

from steelenv.connections.details import Copes, Design, Detail, Fitting, Stock, fraction
from steelenv.families.design.cells import Cell, CellError, Grid, plain, records

COLUMNS = ("joint", "mark", "stock", "bolt", "rows", "pitch", "edge", "line", "top")
OPTIONAL = {"gauge": "gauge", "weld": "weld"} | dict.fromkeys(
    ("cope_length", "top_cope", "bottom_cope"), "cope"
)
HEADS = (*COLUMNS, *OPTIONAL)
_ALIASES = {"gage": "gauge", "boltdiameter": "bolt", "weldsize": "weld"}
_LARGEST = 48


def format_schedule(design: Design) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(HEADS)
    for joint, (mark, fitting, top, weld, copes) in design.items():
        sizes = (*fitting[1:6], top, fitting.gauge, weld, *copes)
        writer.writerow([joint, mark, fitting.stock, *(fraction(size) if size else "" for size in sizes)])
    return text.getvalue()


def read_schedule(grid: Grid, file: str) -> dict[str, Detail]:
    """Joints and marks come in one spelling, whatever their case and punctuation."""
    design: dict[str, Detail] = {}
    for row in records(grid, file, COLUMNS, OPTIONAL, _ALIASES):
        if (joint := joint_of(row["joint"])) in design:
            raise row["joint"].error("has an earlier row")
        if not plain(mark := "".join(row["mark"].text.casefold().split())[:40]):
            raise row["mark"].error("is empty, and needs the fitting's mark")
        sizes = {name: _size(name, row[name]) for name in HEADS[3:]}
        if sizes["rows"] % 1:
            raise row["rows"].error("is not a whole number")
        bolt, rows, pitch, edge, line, top, gauge, weld, *copes = sizes.values()
        fitting = Fitting(_stock(row["stock"]), bolt, int(rows), pitch, edge, line, gauge)
        if (needed := row[name := "gauge" if fitting.is_angle else "weld"]).is_blank:
            raise needed.error(f"is empty, and {fitting.stock} needs a {name}")
        design[joint] = Detail(mark, fitting, top, weld, Copes(*copes))
    if not design:
        raise CellError(f"{file}: it has no row for any joint")
    return design


def joint_of(cell: Cell) -> str:
    if not (text := plain(cell.text).upper()):
        raise cell.error("is empty, and needs a joint's name")
    return re.sub(
        r"^([A-Z]\d+)(?:(N)(?:ORTH)?|(S)(?:OUTH)?|(E)(?:AST)?|(W)(?:EST)?)$", r"\1-\2\3\4\5", text[:40]
    )


def _size(name: str, cell: Cell) -> float:
    if name in OPTIONAL and cell.is_blank:
        return 0.0
    if (size := cell.number(_LARGEST)) < 0.01 and (size or name not in OPTIONAL):
        raise cell.error("is too small")
    # A spreadsheet saves what it shows: 0.188 for 3/16, or 0.88 for 7/8.
    near = round(size * 16) / 16
    is_rounded = size in (round(near + 1e-9, 2), round(near + 1e-9, 3), round(near, 2), round(near, 3))
    return near if is_rounded else size


def _stock(cell: Cell) -> Stock:
    found = re.fullmatch(r"(?i)(PL|FL|FB|2? ?L)\s*(.+)", cell.text)
    parts = re.split(r"(?i)\s*[x\u00d7*]\s*", found[2]) if found else []
    if not found or len(parts) != (2 if found[1].upper() in ("PL", "FL", "FB") else 3):
        raise cell.error("is no plate or angle, such as PL3/8X4-1/2 or L4X3-1/2X5/16")
    return Stock(*sorted(_size("stock", cell._replace(text=part)) for part in parts))
