"""Makes a job from its seed only when it is needed, and caches its sheets on disk."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steelenv.errors import HarnessError
from steelenv.jobs.cache import cache_folder, cached_file, checksum, code_digest
from steelenv.jobs.documents import Shown
from steelenv.jobs.forms import Form
from steelenv.nc1.writer import format_nc1
from steelenv.steel.piece import Piece
from steelenv.versions import versions_of

if TYPE_CHECKING:
    from steelenv.drawings.sheets import DrawingSheet
    from steelenv.jobs.generator.package import Package

_LOCK = threading.RLock()
"""Episodes run in threads, and this keeps two of them from making the same job or sheet at once."""
_FONTS = Path(__file__).parents[1] / "data" / "fonts"
_LIBRARIES = ("efficalc", "steel-sections", "numpy", "shapely", "reportlab", "pypdfium2", "pillow")
"""These give a sheet its sizes, place its labels, draw it and scan it."""
_HASH_LENGTH = 16
SEED_BITS = 52
"""A job's seed has no more bits than any reader of JSON keeps."""


@dataclass(frozen=True)
class SeededJob:
    """A seeded job is known by the arguments that generate it."""

    seed: int = field(repr=False)
    bays: int
    style: str
    hollow: bool = False
    form: Form = field(default="level", kw_only=True)
    hashes: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """It holds the frozen hash of the job's pieces, under "pieces", and of each document, by name."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "SeededJob":
        """Return the job that a row of a frozen list describes."""
        return cls(
            seed=row["seed"],
            bays=row["bays"],
            style=row["style"],
            hollow=row["hollow"],
            form=row.get("form", "level"),
            hashes=row["hashes"],
        )

    @cached_property
    def package(self) -> "Package":
        """Generate the job, and check its pieces against their frozen hash."""
        from steelenv.jobs.generator.generate import generate
        from steelenv.jobs.generator.package import Package

        package = Package(generate(self.seed, self.bays, self.hollow, form=self.form), self.style)
        self._require_frozen_hash(package, "pieces", hash_texts(map(format_nc1, package.frame.pieces)))
        return package

    def piece(self, label: str) -> Piece:
        with _LOCK:
            return self.package.pieces[label]

    def shown(self, name: str) -> Shown:
        """Return the pieces that a document shows."""
        with _LOCK:
            return self.package.shown(name)

    def drawing(self, name: str, is_scanned: bool = False) -> Path:
        """Return the PDF of one of the job's documents."""
        return self.cached_pdf(name, lambda: self.package.sheets(name), is_scanned)

    def pdf(self, name: str) -> bytes:
        return self.drawing(name).read_bytes()

    def cached_pdf(
        self, name: str, draw: Callable[[], list["DrawingSheet"]], is_scanned: bool = False
    ) -> Path:
        """Return a PDF of the sheets that `draw` gives. It is called only if the cache lacks them."""

        def make_pdf() -> bytes:
            sheets = draw()
            self._require_frozen_hash(self.package, name, hash_sheet_text(sheets))
            return self.package.pdf(sheets, is_scanned)

        cache_key = [
            repr(self),
            str(self.seed),
            name,
            str(is_scanned),
            code_digest(draw.__module__),
            # A sheet is checked only as it is drawn, so a changed frozen list must not find it cached.
            self.hashes.get("pieces", ""),
            self.hashes.get(name, ""),
        ]
        with _LOCK:
            return cached_file(_sheet_cache() / f"{hash_texts(cache_key)}.pdf", make_pdf, is_private=False)

    def _require_frozen_hash(self, package: "Package", name: str, found: str) -> None:
        if name in self.hashes and self.hashes[name] != found:
            raise HarnessError(
                f"job {package.frame.name}: this installation rebuilds its {name} "
                "otherwise than the frozen list says"
            )


def hash_texts(texts: Iterable[str]) -> str:
    """Return a short hash of the texts, in their order."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:_HASH_LENGTH]


def hash_sheet_text(sheets: Iterable["DrawingSheet"]) -> str:
    """Return a hash of all that the sheets say. Where a label stands may differ between versions of GEOS."""
    return hash_texts("\n".join(sorted(text.words for text in sheet.figure.texts)) for sheet in sheets)


@cache
def _sheet_cache() -> Path:
    """Return a folder for this very code, so that an edit or an upgrade never meets a stale sheet."""
    fonts = map(checksum, sorted(_FONTS.iterdir()))
    version = hash_texts([code_digest(__name__), repr(versions_of(*_LIBRARIES)), *fonts])
    return cache_folder("sheets", version)
