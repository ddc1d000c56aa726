"""Writes what a shop receives: NC1 files, PDFs and a bill."""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path

from steelenv.drawings.bill import assembly_rows
from steelenv.jobs.generator.package import Package
from steelenv.jobs.manifest import MANIFEST, format_manifest
from steelenv.nc1.writer import format_nc1
from steelenv.storage import atomic_folder

_BILL_COLUMNS = ("ASSEMBLY", "QTY", "MARK", "DESCRIPTION", "LENGTH", "GRADE", "WEIGHT", "REMARKS")

Progress = Callable[[list[str]], Iterable[str]]
"""It passes on the names of the documents, and may show how far the drawing has come."""


def deliver(package: Package, folder: Path, is_scanned: bool = False, progress: Progress = iter) -> None:
    """Write a job into a new or empty folder, which gets all of it or none."""
    with atomic_folder(folder) as draft:
        documents = tuple(package.documents.values())
        sets = {
            document.name: package.shown(document.name) for document in documents if document.kind == "set"
        }
        _write(draft / MANIFEST, format_manifest(package.frame, documents, sets).encode())
        _write(draft / "bill.csv", _format_bill(package).encode())
        for mark, piece in package.pieces.items():
            _write(draft / "nc1" / f"{mark}.nc1", format_nc1(piece).encode())
        for name in progress(list(package.documents)):
            _write(draft / f"{name}.pdf", package.pdf(package.sheets(name), is_scanned))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)


def _format_bill(package: Package) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _BILL_COLUMNS)
    writer.writeheader()
    for mark, assembly in package.assemblies.items():
        for row in assembly_rows(assembly, package.order.style.units):
            # A sheet spells out a quantity of one, but a spreadsheet needs a number.
            quantity = "1" if row["QTY"] == "ONE" else row["QTY"]
            writer.writerow({**row, "ASSEMBLY": mark, "QTY": quantity})
    return text.getvalue()
