"""Reads the text of a user's PDFs, and cuts out the pages that make one task's drawing."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelenv.drawings.scan import PDFIUM_LOCK
from steelenv.jobs.cache import cache_folder, cached_file, code_digest
from steelenv.jobs.intake.ink import Ink, read_ink
from steelenv.jobs.intake.labels import Label, labels_of, plain
from steelenv.jobs.intake.ledger import JobFile, progress
from steelenv.jobs.intake.letters import read_runs
from steelenv.jobs.intake.sheet_text import SheetText
from steelenv.versions import versions_of

MOST_BYTES = 200_000_000
"""A larger PDF or STEP file is refused, to bound the memory that reading it takes."""

_MOST_LETTERS = 100_000
"""A page with more is a report, so its letters' places are not read. A crowded sheet has a tenth as many."""
_HASH_LENGTH = 24
_TIME_OR_ID = re.compile(rb"(?<=/CreationDate\(D:)\d{14}|(?<=/ID\[<)[0-9A-F]{32}><[0-9A-F]{32}")


@dataclass(frozen=True)
class Page:
    labels: tuple[Label, ...]
    ink: Ink


@dataclass(frozen=True)
class PdfPages:
    """Stands for some pages of a PDF, or for the whole file."""

    file: JobFile
    numbers: tuple[int, ...] = ()
    """They are counted from 1. The whole file has none."""
    pages: tuple[Page, ...] = field(default=(), compare=False, repr=False)
    """There are none if the file's text has not been read."""

    def __str__(self) -> str:
        return " ".join([str(self.file), *(f"p{number}" for number in self.numbers)])

    @property
    def text(self) -> SheetText:
        return SheetText(tuple(page.labels for page in self.pages))

    @property
    def has_text(self) -> bool:
        return any(page.labels for page in self.pages)

    @property
    def is_readable(self) -> bool:
        """Return whether the text layer holds the drawing's own figures, so that they can be checked."""
        return not any(page.ink.is_scan for page in self.pages) and self.text.is_readable

    @property
    def page_numbers(self) -> tuple[int, ...]:
        """Return the number of each of these pages, even if they are the whole file."""
        return self.numbers or tuple(range(1, len(self.pages) + 1))

    def select(self, *numbers: int) -> "PdfPages":
        """Return some pages of a whole file."""
        if len(numbers) == len(self.pages) and numbers == self.page_numbers:
            return self
        pages = tuple(self.pages[number - 1] for number in numbers)
        return PdfPages(file=self.file, numbers=numbers, pages=pages)

    def path(self) -> Path:
        """Return a PDF of these pages alone, so that an agent is shown no others."""
        if not self.numbers:
            return self.file.checked_path()
        cache_key = repr((self.numbers, code_digest(__name__), versions_of("pypdfium2")))
        name = hashlib.sha256(cache_key.encode()).hexdigest()[:_HASH_LENGTH]
        return cached_file(cache_folder("pages", self.file.digest) / f"{name}.pdf", self._extract)

    def _extract(self) -> bytes:
        import pypdfium2 as pdfium

        self.file.checked_path()  # this restores a damaged copy before it is opened
        saved = io.BytesIO()
        with _open_pdf(self.file) as source, pdfium.PdfDocument.new() as extract:
            extract.import_pages(source, [number - 1 for number in self.numbers])
            extract.save(saved)
        # A task's digest covers these bytes, so they must not hold the time or a random id.
        return _TIME_OR_ID.sub(lambda found: re.sub(rb"\w", b"1", found[0]), saved.getvalue())


def check_pdf(file: JobFile) -> PdfPages:
    """Return a whole PDF without reading its text. Raise an `InputError` if it does not open."""
    with _open_pdf(file):
        return PdfPages(file=file)


def read_pdf(file: JobFile) -> PdfPages:
    """Return a whole PDF with the text of each page."""
    with _open_pdf(file) as document:
        pages = tuple(_read_page(document, index) for index in progress(range(len(document)), "pages"))
        return PdfPages(file=file, pages=pages)


def _read_page(document: Any, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        page_box = page.get_bbox()
        if text_page.count_chars() > _MOST_LETTERS:
            lines = map(plain, text_page.get_text_range(errors="replace").splitlines())
            labels = tuple(Label(line) for line in lines if line)
        else:
            labels = labels_of(read_runs(text_page, page_box))
        return Page(labels=labels, ink=read_ink(page, page_box, labels))


@contextmanager
def _open_pdf(file: JobFile) -> Iterator[Any]:
    """Yield PDFium's document. Any fault of the file, then or later, becomes an `InputError`."""
    import pypdfium2 as pdfium

    try:
        if file.path.stat().st_size > MOST_BYTES:
            raise OSError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        with PDFIUM_LOCK, pdfium.PdfDocument(file.path) as document:
            if not all(min(document.get_page_size(index)) > 0 for index in range(len(document))):
                raise pdfium.PdfiumError("a page has no area")
            yield document
    except (pdfium.PdfiumError, OSError) as error:
        encryption_codes = pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY
        is_encrypted = getattr(error, "err_code", None) in encryption_codes
        cause = "it is encrypted; save a copy that needs no password" if is_encrypted else error
        raise file.error(f"cannot be read as a PDF: {cause}") from None
