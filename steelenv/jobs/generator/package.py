"""Chooses which sheets a generated job has, and draws each of them when it is asked for."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from steelenv.drawings.pdf import pdf
from steelenv.drawings.scan import scanned
from steelenv.drawings.sheets import DrawingSheet, assembly_sheet, part_sheet
from steelenv.drawings.shop.sheet import shop_part_sheet, shop_sheet
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.styles import METRIC_STYLE
from steelenv.jobs.documents import Document, Shown
from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.metric import in_metric
from steelenv.jobs.generator.orders import order_of, revision_history, with_own_revisions
from steelenv.jobs.generator.set_sheets import issue_sheets
from steelenv.jobs.generator.sets import DrawingSet, drawing_set
from steelenv.nc1.writer import format_nc1
from steelenv.steel.assembly import Assembly
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import H4, L6

# A sheet of several assemblies has enough different pieces for one of the two tiers that ask for them all.
SHARED_SHEET_PIECES = range(L6.least_pieces, H4.least_pieces)
_CROWDED_SHEET_PIECES = range(H4.least_pieces, 19)

# These limits and odds are chosen for readable sheets, and for a mix of every kind.
_MOST_ASSEMBLIES_ON_A_SHEET = 8
LEAST_GATHERED, MOST_GATHERED = 4, 10
_OWN_SHEET_CHANCE = 0.3
_DETAILED_FITTINGS_CHANCE = 0.6
_DRAWING_SET_CHANCE = 0.5


@dataclass(frozen=True)
class _SetContents:
    """Holds all that goes into the PDF of one drawing set."""

    drawing_set: DrawingSet
    orders: list[ShopOrder]
    """Each issue has its own, with the revisions up to that issue."""
    other_piece: Piece
    """The PDF also has a sheet of this piece, which is not one of the set's variants."""
    page_order: list[int]


class Package:
    """A package is all the drawings of one generated job, in one shop's style."""

    def __init__(self, frame: Frame, style: str | None = None, is_fresh: bool = False) -> None:
        """`is_fresh` is as in `Style`."""
        if style == METRIC_STYLE.name:
            frame = in_metric(frame)
        self.frame = frame
        order = order_of(frame, style)
        self.order = replace(order, style=replace(order.style, is_fresh=is_fresh or order.style.is_fresh))
        self.pieces = {piece.mark: piece for piece in frame.pieces}
        self.assemblies = {assembly.mark: assembly for assembly in frame.assemblies}

    @cached_property
    def documents(self) -> dict[str, Document]:
        """Return what each PDF holds, by its name."""
        if self.order.style.habits:
            return {document.name: document for document in self._shop_documents()}
        rng = random.Random(f"sheets {self.frame.name}")
        documents = [Document(name=f"parts/{mark}", kind="part", parts=(mark,)) for mark in self.pieces]
        documents += self._gather_documents(rng)
        documents += self._assembly_documents(rng)
        documents += self._set_documents(rng)
        return {document.name: document for document in documents}

    def sheets(self, name: str) -> list[DrawingSheet]:
        """Draw the sheets of one of its own documents."""
        return self.draw(self.documents[name])

    def draw(self, document: Document) -> list[DrawingSheet]:
        """Draw the sheets of any document of the job's pieces."""
        if self.order.style.habits:
            return self._shop_sheets(document)
        if document.kind == "set":
            return self._set_sheets(document)
        if document.assemblies:
            assemblies = [self.assemblies[mark] for mark in document.assemblies]
            return [assembly_sheet(self.order, assemblies, document.number, bool(document.parts))]
        return [part_sheet(self.order, [self.pieces[mark] for mark in document.parts], document.number)]

    def shown(self, name: str) -> Shown:
        """Return every piece that a reader could build from one of its own documents."""
        return self.shown_by(self.documents[name])

    def shown_by(self, document: Document) -> Shown:
        """Return every piece that a reader could build from any document of the job's pieces."""
        if document.kind != "set":
            return Shown(current=tuple(format_nc1(self.pieces[mark]) for mark in document.marks))
        contents = self._set_contents(document)
        *earlier_issues, last_issue = contents.drawing_set.issues
        current = [contents.other_piece, *contents.drawing_set.pieces(last_issue)]
        superseded = [piece for issue in earlier_issues for piece in contents.drawing_set.pieces(issue)]
        return Shown(current=tuple(map(format_nc1, current)), superseded=tuple(map(format_nc1, superseded)))

    def pdf(self, sheets: list[DrawingSheet], is_scanned: bool = False) -> bytes:
        """Return the sheets as a PDF, which may be made to look like a scan."""
        if not is_scanned:
            return pdf(sheets)
        seed = zlib.crc32(" ".join([self.frame.name, *sheets[0].indexes]).encode())
        return scanned(pdf(sheets), seed)

    def drawing_set(self, document: Document) -> DrawingSet | None:
        """Return the drawing set for a document's assembly or piece, if one can be made."""
        if document.assemblies:
            return drawing_set(self.frame, self.assemblies[document.assemblies[0]])
        piece = self.pieces[document.parts[0]]
        return drawing_set(self.frame, Assembly(mark="", role="", main=piece, quantity=piece.quantity))

    def set_document(self, mark: str) -> Document | None:
        """Return the document of a piece's drawing set, if the piece can have one."""
        # A set's notes are in inches, and a shop with one assembly to a sheet draws every variant.
        if self.order.style.is_metric or self.order.style.habits:
            return None
        # A set gives a variant's main piece and its assembly a mark each, and a sloped job has one for both.
        if self.frame.assemblies[0].main_has_shipping_mark:
            return None
        name = f"sets/{mark}"
        if assembly := self._assembly_by_main.get(mark):
            document = Document(name=name, kind="set", members=(mark,), assemblies=(assembly,))
        else:
            document = Document(name=name, kind="set", parts=(mark,))
        return document if self.drawing_set(document) else None

    @cached_property
    def _assembly_by_main(self) -> dict[str, str]:
        return {assembly.main.mark: assembly.mark for assembly in self.frame.assemblies}

    @cached_property
    def _fitting_marks(self) -> list[str]:
        return sorted({mark for assembly in self.frame.assemblies for mark in _fitting_marks_of(assembly)})

    def _shop_documents(self) -> Iterator[Document]:
        """Yield a sheet for each assembly, which details no fitting, and a part sheet for each fitting."""
        for assembly in self.frame.assemblies:
            yield assembly_document(assembly.mark, [assembly], details_fittings=False)
        for mark in self._fitting_marks:
            yield Document(name=f"parts/{mark}", kind="part", parts=(mark,))

    def _shop_sheets(self, document: Document) -> list[DrawingSheet]:
        """Draw a page for each of the document's assemblies and parts, since no sheet has two."""
        sheets = [shop_sheet(self._issued(mark), self.assemblies[mark]) for mark in document.assemblies]
        return sheets + [shop_part_sheet(self._issued(mark), self.pieces[mark]) for mark in document.parts]

    def _issued(self, mark: str) -> ShopOrder:
        return with_own_revisions(self.order, random.Random(f"revisions {self.frame.name} {mark}"))

    def _gather_documents(self, rng: random.Random) -> Iterator[Document]:
        """Yield sheets of several fittings. Plates are apart from angles, as the shop cuts them."""
        numbers = count(1)
        for letter in sorted({mark[0] for mark in self._fitting_marks}):
            remaining = [mark for mark in self._fitting_marks if mark[0] == letter]
            while len(remaining) > 1:
                size = len(remaining)
                if size > MOST_GATHERED:  # leave enough for the next sheet
                    size = rng.randint(LEAST_GATHERED, min(size - LEAST_GATHERED, MOST_GATHERED))
                yield Document(name=f"gathers/G{next(numbers)}", kind="gather", parts=tuple(remaining[:size]))
                remaining = remaining[size:]

    def _assembly_documents(self, rng: random.Random) -> Iterator[Document]:
        """Yield sheets that draw each assembly once: alone, or with others until there are enough pieces."""
        numbers = count(1)
        alone: list[Assembly] = []
        sharing: list[Assembly] = []
        wanted_pieces = _CROWDED_SHEET_PIECES
        for assembly in rng.sample(self.frame.assemblies, len(self.frame.assemblies)):
            if not can_share_sheet(assembly, sharing, wanted_pieces) or rng.random() < _OWN_SHEET_CHANCE:
                alone.append(assembly)
                continue
            sharing.append(assembly)
            if len(sharing) > 1 and count_pieces(sharing) in wanted_pieces:
                sharing.sort(key=lambda each: each.mark)
                yield assembly_document(f"S{next(numbers)}", sharing, details_fittings=True)
                sharing = []
                wanted_pieces = rng.choice(
                    (SHARED_SHEET_PIECES, _CROWDED_SHEET_PIECES, _CROWDED_SHEET_PIECES)
                )
        for assembly in (*alone, *sharing):
            details_fittings = rng.random() < _DETAILED_FITTINGS_CHANCE
            yield assembly_document(assembly.mark, [assembly], details_fittings)

    def _set_documents(self, rng: random.Random) -> Iterator[Document]:
        """Yield drawing sets for some of the pieces that can have one."""
        for mark in self.pieces:
            if rng.random() < _DRAWING_SET_CHANCE and (document := self.set_document(mark)):
                yield document

    def _set_contents(self, document: Document) -> _SetContents:
        rng = random.Random(f"{self.frame.name} {document.name}")
        found = self.drawing_set(document)
        assert found, "only a piece that can have a drawing set gets such a document"
        issue_count = len(found.issues)
        revisions = revision_history(self.order, rng)
        first_revision_count = rng.randint(1, len(revisions) - issue_count + 1)
        orders = [
            replace(self.order, revisions=revisions[: first_revision_count + issue])
            for issue in range(issue_count)
        ]
        own_fittings = _fitting_marks_of(found.issues[0])
        other_fittings = [mark for mark in self._fitting_marks if mark not in document.marks]
        other_piece = self.pieces[rng.choice(own_fittings or other_fittings)]
        page_order = rng.sample(range(issue_count + 1), issue_count + 1)
        return _SetContents(drawing_set=found, orders=orders, other_piece=other_piece, page_order=page_order)

    def _set_sheets(self, document: Document) -> list[DrawingSheet]:
        """Draw a set's issues and a sheet of some other piece, and return them shuffled."""
        contents = self._set_contents(document)
        sheets = issue_sheets(contents.drawing_set, contents.orders)
        sheets.append(part_sheet(self.order, [contents.other_piece]))
        return [sheets[index] for index in contents.page_order]


def _fitting_marks_of(assembly: Assembly) -> list[str]:
    return [piece.mark for piece in assembly.pieces[1:]]


def count_pieces(assemblies: Sequence[Assembly]) -> int:
    """Return how many distinct pieces the assemblies have between them."""
    return len({piece.mark for assembly in assemblies for piece in assembly.pieces})


def can_share_sheet(
    assembly: Assembly,
    sharing: Sequence[Assembly],
    wanted_pieces: range,
    most_assemblies: int = _MOST_ASSEMBLIES_ON_A_SHEET,
) -> bool:
    """Return whether an assembly may join a sheet, which must come to have the wanted number of pieces."""
    if any(other.main.mark == assembly.main.mark for other in sharing):
        return False
    piece_count = count_pieces([*sharing, assembly])
    takes_last_place = len(sharing) + 1 == most_assemblies
    if takes_last_place:
        return piece_count in wanted_pieces
    return piece_count <= max(wanted_pieces)


def assembly_document(number: str, assemblies: Sequence[Assembly], details_fittings: bool) -> Document:
    """Return the document of one sheet of these assemblies."""
    fitting_marks = []
    if details_fittings:
        fitting_marks = [mark for assembly in assemblies for mark in _fitting_marks_of(assembly)]
    return Document(
        name=f"assemblies/{number}",
        kind="multi-assembly" if len(assemblies) > 1 else "assembly",
        members=tuple(assembly.main.mark for assembly in assemblies),
        parts=tuple(dict.fromkeys(fitting_marks)),
        assemblies=tuple(assembly.mark for assembly in assemblies),
    )
