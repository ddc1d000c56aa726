"""Matches drawings to pieces, by file name and then by text. It never guesses between two."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from steelenv.jobs.intake.contents import Offer, SheetKind, TextIndex, is_a_drawing
from steelenv.jobs.intake.ledger import JobFile, list_briefly
from steelenv.jobs.intake.marks import JobPart
from steelenv.jobs.intake.names import FileNameIndex
from steelenv.jobs.intake.objections import marks_like, objection
from steelenv.jobs.intake.pages import PdfPages
from steelenv.jobs.intake.revisions import are_of_one_revision, bare_stem, current_files, supersedes
from steelenv.jobs.intake.sheet_text import SheetText, turned_round
from steelenv.steel.tiers import PieceTier

_RECENT_DOUBTS = 9
"""A doubt is compared with only so many before it, so that a piece with very many costs linear time."""


@dataclass(frozen=True)
class Match:
    """A match is one task: some pieces, and the pages from which they are modelled."""

    tier: PieceTier
    parts: tuple[JobPart, ...]
    sheet: PdfPages
    method: str
    """It tells the user what settled the match, and follows the word "by"."""


@dataclass(frozen=True)
class _Candidates:
    """Holds the offers that one method finds."""

    method: str
    offers: list[Offer]


class Matcher:
    """Finds each part's sheets, and keeps the reasons why others were not taken."""

    def __init__(self, parts: Sequence[JobPart], absent: Iterable[JobFile], pdfs: Sequence[PdfPages]) -> None:
        """Index the PDFs. One that could not be read has no pages: it never matches, but may supersede."""
        self._name_index = FileNameIndex(parts, absent, pdfs)
        self.text_index = TextIndex(parts, pdfs)
        self.doubts: dict[JobPart, list[str]] = {part: [] for part in parts}
        """It says why each part lacks a drawing that might have been its own."""

    def matches(self, part: JobPart) -> list[Match]:
        """Return the matches of which this part is the first piece."""
        mentioning = self._name_index.mentioning(part)
        about_it = [pdf for pdf in mentioning if pdf.has_text and _is_all_about(pdf, part)]
        scans = [pdf for pdf in mentioning if not pdf.has_text]
        by_name = [
            self._by_name(part, pdfs, "name") for pdfs in (*self._name_index.named_for(part), about_it)
        ]
        by_word = self._by_name(part, scans, "a word of its name")
        named_files = {
            offer.sheet.file
            for candidates in (*by_name, by_word)
            for offer in candidates.offers
            if are_of_one_revision(part.file, offer.sheet.file)
        }

        # Each search gives at most one task, and lists its methods from the surest down.
        searches = [
            [*by_name, self._by_text(part, SheetKind.OWN), self._by_text(part, SheetKind.ASSEMBLY), by_word],
            [self._by_text(part, SheetKind.SHARED)],
            [self._by_text(part, SheetKind.DETAILED_ASSEMBLY)],
            [self._by_text(part, SheetKind.DETAILED_ASSEMBLIES)],
        ]
        found = [self._only_match(part, search, named_files) for search in searches]
        return [match for match in found if match]

    def _by_text(self, part: JobPart, kind: SheetKind) -> _Candidates:
        return _Candidates(method="text", offers=self.text_index.offers(part, kind))

    def _by_name(self, part: JobPart, pdfs: list[PdfPages], method: str) -> _Candidates:
        offers = []
        for pdf in pdfs:
            text = pdf.text
            if doubt := self._objection_in_text(part, pdf, text):
                self._doubt(part, doubt)
            else:
                cause = objection(pdf, text, part.piece)
                offers.append(Offer(kind=SheetKind.OWN, parts=(part,), sheet=pdf, objection=cause))
        return _Candidates(method=method, offers=offers)

    def _objection_in_text(self, part: JobPart, pdf: PdfPages, text: SheetText) -> str | None:
        """Return why a PDF's text overrules its name, which a scanner or a portal may have given it."""
        mark = part.piece.mark
        marks_named = [named.piece.mark for named in self.text_index.parts_named(text)]
        marks_named = marks_named or marks_like(text, mark)
        # A bare number may be its mark, unless the sheet says that another number is.
        may_be_bare = mark.isdecimal() and not any(named.isdecimal() for named in marks_named)
        has_bare_mark = may_be_bare and int(mark) in text.metric_lengths
        if marks_named and not (has_bare_mark or text.has_mark(mark) or text.has_mark(bare_stem(part.file))):
            return f"the text of {pdf} names {list_briefly(marks_named)}, and not it"
        if bare_stem(pdf.file) in (mark, *turned_round(mark)):
            return None
        if members := self.text_index.members_carrying(text, part):
            return f"{pdf} is the assembly of {list_briefly(member.piece.mark for member in members)}"
        return None

    def _only_match(
        self, part: JobPart, search: list[_Candidates], named_files: set[JobFile]
    ) -> Match | None:
        """Return the offer of the first method that finds any, unless it finds several."""
        for candidates in search:
            usable = [offer for offer in candidates.offers if self._is_usable(part, offer, named_files)]
            current = set(current_files([offer.sheet.file for offer in usable]))
            # A sheet that cannot be taken still supersedes its older revisions.
            offers = [offer for offer in usable if offer.sheet.file in current]
            for offer in offers:
                if offer.objection:
                    self._doubt(part, f"{offer.sheet} {offer.objection}")
            offers = _without_copies([offer for offer in offers if not offer.objection])
            if len(offers) == 1:
                (offer,) = offers
                return Match(tier=offer.tier, parts=offer.parts, sheet=offer.sheet, method=candidates.method)
            if offers:
                sheets = list_briefly(offer.sheet for offer in offers)
                self._doubt(part, f"{len(offers)} sheets match it for {offers[0].tier.name}: {sheets}")
                return None
        return None

    def _is_usable(self, part: JobPart, offer: Offer, named_files: set[JobFile]) -> bool:
        """Return whether an offer is readable, of its pieces' revision, and not superseded."""
        file = offer.sheet.file
        if not all(are_of_one_revision(offered.file, file) for offered in offer.parts):
            self._doubt(part, f"{offer.sheet} is of another revision")
            return False
        if file in named_files:
            successors = [other for other in named_files if supersedes(other, file)]
            if successors:
                self._doubt(part, f"{file} is superseded by {max(successors)}")
                return False
        return bool(offer.sheet.pages)

    def _doubt(self, part: JobPart, doubt: str) -> None:
        if doubt not in self.doubts[part][-_RECENT_DOUBTS:]:
            self.doubts[part].append(doubt)


def _is_all_about(pdf: PdfPages, part: JobPart) -> bool:
    """Return whether a PDF is a drawing that has the part's mark on every page."""
    if not is_a_drawing(pdf, part.piece):
        return False
    return all(pdf.select(number).text.has_mark(part.piece.mark) for number in pdf.page_numbers)


def _without_copies(offers: list[Offer]) -> list[Offer]:
    """Return the first of the offers that have the same pages of identical files, in the last one's place."""
    if len(offers) < 2:
        return offers  # most pieces have one sheet, whose file then need not be hashed
    distinct: dict[object, Offer] = {}
    for offer in offers:
        content = (offer.sheet.file.digest, offer.sheet.numbers)
        distinct[content] = distinct.pop(content, offer)
    return list(distinct.values())
