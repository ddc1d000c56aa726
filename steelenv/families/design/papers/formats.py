"""Writers for an office's formats. None of them lets the clock into a file."""

import csv
import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from email.message import EmailMessage
from email.policy import SMTP
from textwrap import fill
from xml.sax.saxutils import escape

Rows = Sequence[Sequence[object]]


def as_pdf(title: str, paragraphs: Iterable[str]) -> bytes:
    """One that starts with "# " is a heading."""
    from reportlab.lib.pagesizes import letter
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    from steelenv.drawings.lettering import FONT_LOCK

    styles = getSampleStyleSheet()
    styles["Heading3"].keepWithNext = True
    with FONT_LOCK:
        story = [Paragraph(escape(title), styles["Heading1"])]
        for text in paragraphs:
            style = styles["Heading3" if text.startswith("# ") else "BodyText"]
            story.append(Paragraph(escape(text.removeprefix("# ")), style))
        SimpleDocTemplate(file := io.BytesIO(), pagesize=letter, title=title, invariant=True).build(story)
    return file.getvalue()


def as_xlsx(sheets: Mapping[str, Rows]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    book.remove(book.active)
    book.properties.created = book.properties.modified = datetime(2025, 1, 1)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
        for column in "ABCDEFG":
            sheet.column_dimensions[column].width = 16
    ExcelWriter(book, zipfile.ZipFile(draft := io.BytesIO(), "w")).save()
    with zipfile.ZipFile(draft) as dated, zipfile.ZipFile(file := io.BytesIO(), "w") as undated:
        for name in dated.namelist():
            undated.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def as_csv(rows: Rows) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def as_email(sender: str, day: date, subject: str, *paragraphs: str) -> bytes:
    """A paragraph that starts with "> " is quoted."""
    message = EmailMessage(SMTP)
    message["From"], message["To"] = sender, "Connection design <connections@fabricator.example>"
    message["Date"], message["Subject"] = datetime(day.year, day.month, day.day, 14, tzinfo=UTC), subject
    lines = (
        fill(text, 72, subsequent_indent="> " * text.startswith("> "), break_on_hyphens=False)
        for text in paragraphs
    )
    message.set_content("\n\n".join(lines))
    return message.as_bytes()
