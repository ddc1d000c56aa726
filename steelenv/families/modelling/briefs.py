"""The tasks that a generated job's pieces and documents allow, tier by tier."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, starmap

from steelenv.families.modelling.prompts import fits_l0
from steelenv.jobs.documents import Document
from steelenv.steel.piece import Piece

SEVERAL = ("L5", "L6", "H4")
"""The tiers that ask for a list of pieces."""


@dataclass(frozen=True)
class Brief:
    """What one task asks for."""

    tier: str
    subject: str
    """A piece's mark, or a sheet's number."""
    labels: tuple[str, ...]
    """Of its pieces."""
    document: str | None = None
    members: int = 1
    """How many of its pieces, from the first, make it the task that it is. The rest are fittings."""


def briefs(pieces: Mapping[str, Piece], documents: Iterable[Document]) -> Iterator[Brief]:
    from steelenv.jobs.likeness import are_twins

    showing: dict[str, list[Document]] = defaultdict(list)
    sheets: list[Brief] = []
    for document in documents:
        for mark in document.marks:
            showing[mark].append(document)
        shown = [pieces[mark] for mark in document.marks if mark in pieces]
        # With twins on it, a reader could not tell how many distinct pieces there are.
        if len(shown) == len(document.marks) and not any(starmap(are_twins, combinations(shown, 2))):
            sheets += _of_sheet(document)
    for mark, piece in pieces.items():
        yield from _of_piece(mark, piece, showing[mark])
    yield from sheets


def _of_piece(mark: str, piece: Piece, documents: list[Document]) -> Iterator[Brief]:
    from steelenv.jobs.difficulty import is_hard

    def on(*kinds: str) -> list[str]:
        """A member is shown with its fittings if it can be. Other pieces are spread over their sheets."""
        found = [document for document in documents if document.kind in kinds]
        names = [document.name for document in [d for d in found if mark in d.members] or found]
        return sorted(names, key=lambda name: zlib.crc32(f"{name} {mark}".encode()))[:1]

    yield Brief("L0" if fits_l0(piece) else "L1", mark, (mark,))
    sheets = {"L3": on("part", "assembly"), "L4": on("gather", "multi-assembly"), "H3": on("set")}
    if sheets["L3"] and is_hard(piece):
        sheets["H1"] = sheets["H2"] = on("multi-assembly") or on("assembly") or sheets["L3"]
    for tier, names in sheets.items():
        yield from (Brief(tier, mark, (mark,), name) for name in names)


def _of_sheet(document: Document) -> Iterator[Brief]:
    tiers = {"assembly": {"L5": 3}, "multi-assembly": {"H4": 13, "L6": 6}}.get(document.kind, {})
    for tier in [tier for tier, least in tiers.items() if len(document.marks) >= least][:1]:
        yield Brief(tier, document.number, document.marks, document.name, len(document.members))
