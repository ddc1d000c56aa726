"""Makes a small fabricator's files, for tests."""

import io
import zipfile

from reportlab.pdfgen.canvas import Canvas

from steelenv.families.modelling.folders import project_sources
from steelenv.jobs.intake.section_names import SECTION_NAME
from steelenv.jobs.project import read_project
from test_verifier.nc1_text import nc1


def plate(mark, length=200, hole=18):
    return nc1(("PL10", "B", length, 100, 10, 10, 10, 0), f"BO\n  v 50 30 {hole}", mark=mark)


def beam(mark, length=3000, section=("IPE200", "I", 200, 100, 8.5, 5.6, 12)):
    return nc1((*section[:2], length, *section[2:]), "BO\n  v 50 90 22", mark=mark)


def pdf(*pages):
    """Return a PDF of these pages, each given as lines of text parted by |.

    A page of several lines gets an outline, and the section of `plate` if it names none.
    """
    sheet = Canvas(file := io.BytesIO(), invariant=True)
    for page in pages:
        lines = list(filter(None, page.split("|")))
        if len(lines) > 1:
            sheet.rect(300, 700, 200, 100)
            lines += [] if SECTION_NAME.search(page) else ["PL10"]
        for number, text in enumerate(lines):
            sheet.drawString(50, 800 - 15 * number, text)
        sheet.showPage()
    sheet.save()
    return file.getvalue()


def scan(number=0):
    """Return a PDF with no text. Each number gives different bytes, by giving another blank page."""
    return pdf(*[""] * (number + 1))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def deliver(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def sheets(job):
    """Return each task's drawing, by its id without the job's name."""
    sources = project_sources(read_project(job))
    return {source.id.partition("-")[2]: source.brief.document for source in sources}


def contents(task):
    """Return all of a task's files."""
    return {**task.key, **task.given, **task.notes}
