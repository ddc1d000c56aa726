"""Reads a fabricator's job from its files: which pieces it has, and which sheets are theirs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from steelenv.jobs.intake.contents import TextIndex
from steelenv.jobs.intake.ledger import NC1_SUFFIXES, PDF_SUFFIXES, JobFile, Ledger, list_briefly
from steelenv.jobs.intake.marks import JobPart, current_parts
from steelenv.jobs.intake.matching import Match, Matcher
from steelenv.jobs.intake.pages import PdfPages, read_pdf
from steelenv.jobs.intake.sheet_text import has_near
from steelenv.jobs.intake.table import find_table, read_table, ruled_matches
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import DRAWING_LIMITS, L1

_ROUND_SIZE_TOLERANCE = 0.03
"""A size within this many millimetres of a round one is that one, as an exporter has rounded it."""

# These keep a file's outcome to about a line.
_MOST_DOUBTS = 3
_MOST_TASKS = 4
_MOST_LABELS = 5
_MOST_PAGES = 9


@dataclass(frozen=True)
class Intake:
    """An intake is what was found in a user's own job."""

    parts: list[JobPart]
    matches: list[Match]
    unsettled: dict[JobPart, str]
    """It holds each part that has no sheet for a task of its own, and why, unless the table ruled on it."""
    text_index: TextIndex

    @cached_property
    def is_metric(self) -> bool:
        """Return whether the sheets print lengths in millimetres, or else whether the sizes look metric."""
        votes = sum(map(_sheet_vote, self.matches))
        if votes == 0:
            votes = sum(_size_votes(part.piece) for part in self.parts)
        return votes > 0


def read_user_job(
    root: Path,
    files: Sequence[JobFile],
    other_keys: Sequence[JobFile],
    pieces: Mapping[JobFile, Piece],
    ledger: Ledger,
) -> Intake:
    """Sort out a job's pieces and sheets, and note what became of each.

    `other_keys` are its STEP solids and IFC members, and `pieces` are all its sound keys.
    """
    key_files = [*(file for file in files if file.has_suffix(NC1_SUFFIXES)), *other_keys]
    pdf_files = [file for file in files if file.has_suffix(PDF_SUFFIXES)]
    pdfs = ledger.read_each(pdf_files, read_pdf, "PDFs")
    table = find_table(root, files, ledger)
    rulings = read_table(table, key_files, pdfs, ledger) if table else []

    skipped = {ruling.nc1 for ruling in rulings if ruling.tier is None}
    for file in skipped:
        ledger.refused.pop(str(file), None)
        ledger.note(file, "left out by the table")
    kept = {file: piece for file, piece in pieces.items() if file not in skipped}
    absent = [file for file in key_files if file not in kept]
    parts = current_parts(kept, {ruling.nc1 for ruling in rulings}, absent, ledger)

    unreadable = [PdfPages(file=file) for file in pdf_files if file not in pdfs]
    matcher = Matcher([*parts, *_skipped_parts(absent, pieces, parts)], absent, [*pdfs.values(), *unreadable])
    matches = ruled_matches(table, rulings, {part.file: part for part in parts}, ledger) if table else []
    settled = {ruling.nc1 for ruling in rulings if ruling.tier and not ruling.tier.is_list}
    open_parts = [part for part in parts if part.file not in settled]
    ruled_tasks = {(match.parts[0], match.tier) for match in matches}
    for part in open_parts:
        for match in matcher.matches(part):
            has_skipped_part = any(each.file not in kept for each in match.parts)
            if (part, match.tier) not in ruled_tasks and not has_skipped_part:
                matches.append(match)

    unsettled = _unsettled(open_parts, matches, matcher.doubts)
    intake = Intake(parts=parts, matches=matches, unsettled=unsettled, text_index=matcher.text_index)
    _note_parts(intake, matcher.doubts, ledger)
    _note_pdfs(intake, list(pdfs.values()), ledger)
    return intake


def _skipped_parts(
    absent: Sequence[JobFile], pieces: Mapping[JobFile, Piece], parts: Sequence[JobPart]
) -> list[JobPart]:
    """Return the skipped pieces that have marks of their own, which still tell whose a sheet is."""
    marks = {part.piece.mark for part in parts}
    return [
        JobPart(label="", file=file, piece=pieces[file])
        for file in absent
        if file in pieces and pieces[file].mark not in marks
    ]


def _unsettled(
    parts: Sequence[JobPart], matches: Sequence[Match], doubts: Mapping[JobPart, list[str]]
) -> dict[JobPart, str]:
    with_own_task = {match.parts[0] for match in matches if not match.tier.is_list}
    return {
        part: "; ".join(doubts[part][:_MOST_DOUBTS]) or "no PDF is its sheet, by name or by text"
        for part in parts
        if part not in with_own_task
    }


def _note_parts(intake: Intake, doubts: Mapping[JobPart, list[str]], ledger: Ledger) -> None:
    matches_by_part = defaultdict(list)
    for match in intake.matches:
        for part in match.parts:
            matches_by_part[part].append(match)
    for part in intake.parts:
        matches = matches_by_part[part]
        if part in intake.unsettled:
            clauses = [f"{L1.name}, since {intake.unsettled[part]}", *_describe_tasks(matches)]
        else:
            clauses = [*_describe_tasks(matches), *doubts[part][:_MOST_DOUBTS]]
            if all(match.tier.is_list for match in matches):
                clauses.insert(0, f"{L1.name}, by the table")
        ledger.note(part.file, f"{part.label}: {'; '.join(clauses)}")


def _describe_tasks(matches: Sequence[Match]) -> list[str]:
    tasks = sorted(f"{match.tier.name} on {match.sheet}, by {match.method}" for match in matches)
    if len(tasks) > _MOST_TASKS:
        return [*tasks[:_MOST_TASKS], f"and {len(tasks) - _MOST_TASKS} more"]
    return tasks


def _note_pdfs(intake: Intake, pdfs: Sequence[PdfPages], ledger: Ledger) -> None:
    matches_by_file = defaultdict(list)
    for match in intake.matches:
        matches_by_file[match.sheet.file].append(match)
    for pdf in pdfs:
        if pdf.file in matches_by_file:
            outcome = _describe_use(pdf, matches_by_file[pdf.file])
        elif not pdf.has_text:
            outcome = "not used: it has no text, and its name settles nothing"
        elif named := intake.text_index.parts_named(pdf.text):
            outcome = f"not used, though it names {list_briefly(part.piece.mark for part in named)}"
        else:
            outcome = "not used: it names no piece of the job"
        ledger.note(pdf.file, outcome)


def _describe_use(pdf: PdfPages, matches: Sequence[Match]) -> str:
    labels = dict.fromkeys(part.label for match in matches for part in match.parts)
    used = {number for match in matches for number in match.sheet.page_numbers}
    unused = [f"p{number}" for number in pdf.page_numbers if number not in used]
    outcome = f"the drawing of {list_briefly(labels, _MOST_LABELS)}"
    if unused:
        outcome += f"; not used: {list_briefly(unused, _MOST_PAGES)}"
    return outcome


def _sheet_vote(match: Match) -> int:
    """Return 1 if a sheet has its piece's length only in millimetres, -1 if only in inches, or else 0."""
    text, length = match.sheet.text, match.parts[0].piece.length
    in_millimetres = has_near(text.metric_lengths, length, DRAWING_LIMITS.bbox)
    in_inches = has_near(text.imperial_lengths, length, DRAWING_LIMITS.bbox)
    if in_millimetres == in_inches:
        return 0
    return 1 if in_millimetres else -1


def _size_votes(piece: Piece) -> int:
    """Return how many more of a piece's sizes are whole millimetres than whole sixteenths of an inch."""
    sizes = {piece.length, piece.section.depth, piece.section.web_thickness}
    sizes.update(hole.diameter for hole in piece.holes)
    metric = [size for size in sizes if _is_multiple(size, 1)]
    imperial = [size for size in sizes if _is_multiple(size, INCH / 16)]
    return len(metric) - len(imperial)


def _is_multiple(size: float, step: float) -> bool:
    return abs(size - step * round(size / step)) < _ROUND_SIZE_TOLERANCE
