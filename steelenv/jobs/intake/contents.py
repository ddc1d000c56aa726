"""Finds the pages whose text points to a piece, and tells what kind of sheet each is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import combinations

from steelenv.jobs.intake.ledger import progress
from steelenv.jobs.intake.marks import JobPart
from steelenv.jobs.intake.objections import marks_like, objection
from steelenv.jobs.intake.pages import PdfPages
from steelenv.jobs.intake.section_names import is_name_of
from steelenv.jobs.intake.sheet_text import SheetText, spellings_in_text
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.steel.tiers import DRAWING_LIMITS, H4, L3, L4, L5, L6, PieceTier

MOST_ON_A_SHEET = 40
"""A page that names more pieces is a plan or a list."""
_LEAST_SHOWN_SHARE = 1 / 4
"""A page that has the sizes of a smaller share of the pieces that it names is no drawing of them."""


class SheetKind(Enum):
    """Says what a page is to a piece."""

    OWN = auto()
    """It shows this piece alone."""
    ASSEMBLY = auto()
    """It shows this main member with its fittings on."""
    SHARED = auto()
    """It shows several fittings, or several main members."""
    DETAILED_ASSEMBLY = auto()
    """It shows one assembly, and details each of its fittings too."""
    DETAILED_ASSEMBLIES = auto()
    """It shows several assemblies, and details each of their fittings too."""


_TIER_OF = {
    SheetKind.OWN: L3,
    SheetKind.ASSEMBLY: L3,
    SheetKind.SHARED: L4,
    SheetKind.DETAILED_ASSEMBLY: L5,
    SheetKind.DETAILED_ASSEMBLIES: L6,
}
_PIECE_COUNTS = {
    SheetKind.DETAILED_ASSEMBLY: range(L5.least_pieces, MOST_ON_A_SHEET + 1),
    SheetKind.DETAILED_ASSEMBLIES: range(L6.least_pieces, H4.least_pieces),
}
"""A sheet gives a task of all its pieces only if it has so many. A more crowded one is of a harder tier."""


@dataclass(frozen=True)
class Offer:
    """An offer is a task that some pages could give."""

    kind: SheetKind
    parts: tuple[JobPart, ...]
    sheet: PdfPages
    objection: str | None = None
    """It says why the pages cannot be taken, if they cannot."""

    @property
    def tier(self) -> PieceTier:
        return _TIER_OF[self.kind]


class TextIndex:
    """Indexes the pages of a job's PDFs by the pieces that their text shows."""

    def __init__(self, parts: Sequence[JobPart], pdfs: Iterable[PdfPages]) -> None:
        pages = [pdf.select(number) for pdf in pdfs for number in pdf.page_numbers]
        pages = [page for page in pages if page.has_text]
        self._ignores_case = _should_ignore_case(parts, pages)
        self._parts_by_mark = _by_unique_mark(parts, self._ignores_case)
        self._offers: dict[tuple[JobPart, SheetKind], list[Offer]] = defaultdict(list)
        for page in progress(pages, "sheets"):
            text = page.text
            for offer in self._offers_of(page, text):
                causes = (objection(page, text, part.piece) for part in offer.parts)
                offer = replace(offer, objection=next(filter(None, causes), None))
                self._offers[offer.parts[0], offer.kind].append(offer)

    def offers(self, part: JobPart, kind: SheetKind) -> list[Offer]:
        """Return the offers of one kind whose first piece is this one."""
        return self._offers.get((part, kind), [])

    def parts_named(self, text: SheetText) -> list[JobPart]:
        """Return the parts whose marks are in the text, in the order of their files."""
        words = text.possible_marks
        if self._ignores_case:
            words = {word.casefold() for word in words}
        parts = {self._parts_by_mark[word] for word in words if word in self._parts_by_mark}
        return sorted(parts, key=lambda part: part.file)

    def members_carrying(self, text: SheetText, part: JobPart) -> list[JobPart]:
        """Return the main members that a fitting is drawn with. A part that is no fitting has none."""
        if not _is_fitting(part):
            return []
        return [
            named
            for named in self.parts_named(text)
            if not _is_fitting(named) and has_length(text, named.piece)
        ]

    def _offers_of(self, page: PdfPages, text: SheetText) -> list[Offer]:
        named = self.parts_named(text)
        if not 0 < len(named) <= MOST_ON_A_SHEET:
            return []
        # A job may have NC1 files for only a few of the pieces on a plan.
        fellows = {word for part in named for word in marks_like(text, part.piece.mark)}
        if len(fellows) > MOST_ON_A_SHEET or _is_for_erection(text, named):
            return []
        if len(named) > 1:
            return list(_offers_of_several(page, text, named))
        piece = named[0].piece
        is_shown = len(fellows) <= 1 or (
            has_length(text.on_views, piece) and not missing_hole_sizes(text, piece)
        )
        if is_shown and is_a_drawing(page, piece) and not _are_on_another_member(text, named):
            return [Offer(kind=SheetKind.OWN, parts=(named[0],), sheet=page)]
        return []


def has_length(text: SheetText, piece: Piece) -> bool:
    """Return whether the text has the piece's length."""
    return text.has_size(piece.length, DRAWING_LIMITS.bbox)


def missing_hole_sizes(text: SheetText, piece: Piece) -> list[float]:
    """Return the diameters of the piece's holes that the text does not have."""
    diameters = sorted({hole.diameter for hole in piece.holes})
    return [diameter for diameter in diameters if not text.has_size(diameter, DRAWING_LIMITS.diameter)]


def is_a_drawing(sheet: PdfPages, piece: Piece) -> bool:
    """Return whether pages that name a piece are its drawing, and not a letter about it or a list."""
    text = sheet.text
    has_graphics = any(page.ink.has_graphics for page in sheet.pages)
    describes_piece = has_graphics or has_length(text, piece) or text.count_section(piece.section.name) > 0
    return describes_piece and not text.has_list_title


def _offers_of_several(page: PdfPages, text: SheetText, named: list[JobPart]) -> Iterator[Offer]:
    """Yield the offers of a page that names several pieces.

    A named piece is "listed" if the page has its length, and "shown" if the page has its hole sizes too.
    """
    # A grade, a grid line or the assembly that a piece goes into may look like a mark, but has no length.
    listed = [part for part in named if has_length(text, part.piece)]
    shown = [part for part in listed if not missing_hole_sizes(text, part.piece)]
    is_cut_list = any(part.piece.holes for part in listed) and not any(part.piece.holes for part in shown)
    if is_cut_list or len(shown) < _LEAST_SHOWN_SHARE * len(named) or _are_on_another_member(text, listed):
        return
    members = [part for part in listed if not _is_fitting(part)]
    fittings = [part for part in shown if _is_fitting(part)]

    rivals = members or listed
    if len(rivals) > 1 and not _are_detailed(text, rivals):
        main = _main_member(text, rivals)
        if main and main in shown:
            yield Offer(kind=SheetKind.ASSEMBLY, parts=(main,), sheet=page)
        if main or not all(has_length(text.on_views, part.piece) for part in rivals):
            return

    if len(listed) == 1:
        if not members and not has_length(text.on_views, listed[0].piece):
            return  # it is a fitting that is only in the bill
        kind = SheetKind.OWN
    elif len(members) == 1:
        kind = SheetKind.ASSEMBLY
    else:
        kind = SheetKind.SHARED
    for part in members or fittings:
        if part in shown:
            yield Offer(kind=kind, parts=(part,), sheet=page)

    if members and shown == listed:
        kind = SheetKind.DETAILED_ASSEMBLY if len(members) == 1 else SheetKind.DETAILED_ASSEMBLIES
        if len(shown) in _PIECE_COUNTS[kind] and _are_detailed(text, fittings) and not _has_twins(shown):
            yield Offer(kind=kind, parts=(*members, *fittings), sheet=page)


def _is_for_erection(text: SheetText, named: list[JobPart]) -> bool:
    """Return whether a page shows where pieces go, and not how they are cut.

    Such a page names other steel's sections too. So may a shop's sheet, but that also gives a length beside a
    piece's section, on a dimension or in the bill.
    """
    if text.has_plan_title or text.shows_the_building:
        return True
    sections = {part.piece.section for part in named}
    are_own = [any(is_name_of(name, section) for section in sections) for name in text.section_names]
    if all(are_own) or not any(are_own):  # one with none of their sections is refused for that
        return False
    rows = text.section_rows
    return not any(
        has_length(row, part.piece) and row.has_section(part.piece.section) for part in named for row in rows
    )


def _main_member(text: SheetText, parts: list[JobPart]) -> JobPart | None:
    """Return the piece to which the others are fitted, as in a frame of angles or a post with a strut.

    It alone has a shipping mark, in capitals, or it alone has its length anywhere but in the bill.
    """
    shipped = [part for part in parts if not part.piece.mark.islower()]
    if len(shipped) != 1:
        shipped = [part for part in parts if has_length(text.on_views, part.piece)]
    return shipped[0] if len(shipped) == 1 else None


def _is_fitting(part: JobPart) -> bool:
    return part.piece.kind in (Kind.PLATE, Kind.ANGLE, Kind.ROD)


def _are_on_another_member(text: SheetText, parts: list[JobPart]) -> bool:
    """Return whether these are fittings of a main member that the job lacks, or has with another length."""
    return text.names_a_member_section and all(map(_is_fitting, parts))


def _are_detailed(text: SheetText, parts: list[JobPart]) -> bool:
    """Return whether each piece's section is named twice: in the bill, and under its own detail."""
    uses = Counter(part.piece.section.name for part in parts)
    return all(text.count_section(name) >= 2 * count for name, count in uses.items())


def _has_twins(parts: list[JobPart]) -> bool:
    from steelenv.jobs.likeness import are_twins

    return any(are_twins(one.piece, other.piece) for one, other in combinations(parts, 2))


def _should_ignore_case(parts: Sequence[JobPart], pages: Sequence[PdfPages]) -> bool:
    """Return whether most of the marks on the pages are in another letter case than the NC1 files have.

    Lower case usually sets a part apart from an assembly or a grade, but some sheets are all in capitals.
    """
    exact_marks = _by_unique_mark(parts, ignores_case=False)
    folded_marks = _by_unique_mark(parts, ignores_case=True)
    seen = {word for page in pages for word in page.text.possible_marks if word.casefold() in folded_marks}
    seen_exactly = seen.intersection(exact_marks)
    seen_in_any_case = {word.casefold() for word in seen}
    return len(seen_exactly) < len(seen_in_any_case) / 2


def _by_unique_mark(parts: Sequence[JobPart], ignores_case: bool) -> dict[str, JobPart]:
    """Return the parts by mark, without any mark that two of them have.

    A part is also found by its mark turned round, unless that is another's mark.
    """
    marks = [part.piece.mark.casefold() if ignores_case else part.piece.mark for part in parts]
    uses = Counter(marks)
    by_mark = {mark: part for mark, part in zip(marks, parts, strict=True) if mark and uses[mark] == 1}
    turned = {
        other: part for mark, part in by_mark.items() for other in spellings_in_text(mark) if not uses[other]
    }
    return turned | by_mark
