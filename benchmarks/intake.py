"""Times the loading of a job of 5,000 pieces against one of 500. Half of its sheets are in one PDF."""

import io
import os
import sys
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

from steelenv.api import family_named
from steelenv.jobs.project import read_project
from steelenv.nc1.writer import format_nc1
from steelenv.registry import project_tasks
from steelenv.steel.tiers import L3

WARM_UP, SMALL, LARGE = 50, 500, 5000
"""These are numbers of pieces. The first job pays for the imports, and is not counted."""
MOST_GROWTH = 12
"""The goal is that ten times the pieces take at most this many times as long."""
DISTINCT_SHAPES = 50


def make_pdf(texts: list[str]) -> bytes:
    """Return a PDF with a page for each text."""
    file = io.BytesIO()
    canvas = Canvas(file)
    for text in texts:
        canvas.drawString(50, 500, text)
        canvas.rect(50, 300, 400, 100)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def write_job(path: Path, count: int) -> None:
    """Write a zip in which every other piece has a PDF of its own, and the rest have a page of one PDF."""
    shapes = [task.pieces[0] for task in family_named("modelling").fixture_tasks()][:DISTINCT_SHAPES]
    pieces = [replace(shapes[number % len(shapes)], mark=f"m{number}") for number in range(count)]
    texts = [f"{piece.mark} {piece.section.name} {piece.length:.0f}" for piece in pieces]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for piece in pieces:
            archive.writestr(f"nc/{piece.mark}.nc1", format_nc1(piece))
        for piece, text in zip(pieces[::2], texts[::2], strict=True):
            archive.writestr(f"sheets/{piece.mark}.pdf", make_pdf([text]))
        archive.writestr("all.pdf", make_pdf(texts[1::2]))


def time_loading(count: int, folder: Path) -> float:
    """Return the processor seconds that it takes to read and check a job of so many pieces."""
    job = folder / f"{count}.zip"
    write_job(job, count)
    start = time.process_time()
    project = read_project(job)
    project.warnings()
    assert len([task for task in project_tasks(project) if task.tier == L3.name]) == count
    return time.process_time() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STEELENV_CACHE"] = folder
        time_loading(WARM_UP, Path(folder))
        small = time_loading(SMALL, Path(folder))
        large = time_loading(LARGE, Path(folder))
    growth = large / small
    print(f"{SMALL} pieces take {small:.1f} s, and {LARGE:,} take {growth:.1f} times as long.")
    return 1 if growth > MOST_GROWTH else 0


if __name__ == "__main__":
    sys.exit(main())
