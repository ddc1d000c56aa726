"""Finds what would make a job's tasks unfair: sheets that disagree with their keys, and unusual sections."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from steelenv.errors import printable
from steelenv.jobs.intake.call_outs import HoleSize, Owner, hole_sizes
from steelenv.jobs.intake.contents import missing_hole_sizes
from steelenv.jobs.intake.dimensions import Dimensions
from steelenv.jobs.intake.ledger import list_briefly
from steelenv.jobs.intake.marks import JobPart
from steelenv.jobs.intake.matching import Match
from steelenv.jobs.intake.pages import PdfPages
from steelenv.jobs.intake.positions import check_positions
from steelenv.jobs.intake.sheet_text import SheetText, has_near
from steelenv.jobs.intake.user_job import Intake
from steelenv.steel.catalogue import find_shape
from steelenv.steel.inches import INCH, feet_and_inches, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section
from steelenv.steel.tiers import DRAWING_LIMITS, L3

_SMALLEST_HOLE, _LARGEST_HOLE = 8, 60
"""A diameter outside these millimetres is more likely a pipe's or an opening's."""
_RIVAL_LENGTH = INCH
"""A cut length that is further than this from the piece's may be a fitting's, or a plate's other side."""
_MOST_MISSES = 2
"""A piece gets only so many warnings about places, since one wrong figure moves all that is chained to it."""
_SIXTEENTH_TOLERANCE = 0.1
"""A size further than this many millimetres from a sixteenth is not given in inches."""
_SECTION_TOLERANCES = {
    "depth": DRAWING_LIMITS.bbox,
    "width": DRAWING_LIMITS.bbox,
    "web": DRAWING_LIMITS.thickness,
    "flange": DRAWING_LIMITS.thickness,
}
"""A solid that is built from the catalogue's sizes fails if the job's differ by more."""


class Finding(NamedTuple):
    """A finding is a way in which a sheet differs from its piece, or a reason why they were not compared."""

    part: JobPart
    sheet: PdfPages
    words: str
    is_warning: bool = True

    def __str__(self) -> str:
        return printable(f"{self.part.file} against {self.sheet}: {self.words}")


def findings(intake: Intake) -> list[Finding]:
    """Compare each piece with its sheets."""
    return list(dict.fromkeys(finding for match in intake.matches for finding in _compare(match, intake)))


def disagreements(intake: Intake) -> list[str]:
    """Return a warning for each way in which the text of a piece's sheet differs from its NC1 file."""
    return [str(finding) for finding in findings(intake) if finding.is_warning]


def section_warnings(intake: Intake) -> list[str]:
    """Return a warning for each rolled section that the catalogue lacks, or has with other sizes."""
    parts_by_section: dict[Section, list[JobPart]] = defaultdict(list)
    for part in intake.parts:
        if part.piece.kind is not Kind.PLATE:
            parts_by_section[part.piece.section].append(part)
    warnings = []
    for section, parts in parts_by_section.items():
        if fault := _section_fault(section):
            files = list_briefly(part.file for part in parts)
            warnings.append(
                printable(f"{files}: {section.name} {fault}. lookup_shape gives the job's own sizes.")
            )
    return warnings


def format_size(size: float, is_metric: bool) -> str:
    """Return a size in millimetres, and in inches too where the job and the size are imperial."""
    millimetres = f"{round(size, 2):g} mm"
    if is_metric or abs(size - sixteenths(size) * INCH / 16) > _SIXTEENTH_TOLERANCE:
        return millimetres
    return f'{feet_and_inches(sixteenths(size))}" ({millimetres})'


def _compare(match: Match, intake: Intake) -> Iterator[Finding]:
    sheet, first = match.sheet, match.parts[0]
    text = sheet.text
    if any(page.ink.is_cut_off for page in sheet.pages):  # only the table gives such a sheet
        yield Finding(first, sheet, "the sheet is cut off by the edge of its page.")
    if not sheet.is_readable:
        cause = "its figures cannot be read as text" if sheet.has_text else "it has no text"
        yield Finding(first, sheet, cause, is_warning=False)
        return

    named = {*match.parts, *intake.text_index.parts_named(text)}
    sizes = hole_sizes(text, first.piece.mark)
    is_metric = _is_metric(text, first.piece, intake.is_metric)
    dimensions = Dimensions.of(text, is_metric)
    is_alone = match.tier is L3 and not any(
        _is_detailed_too(text, part.piece, first.piece) for part in named - {first}
    )
    for part in match.parts:
        faults = [
            *_length_faults(text, part.piece, is_metric, is_alone),
            *_hole_size_faults(text, sizes, part.piece, is_metric, is_alone),
        ]
        yield from (Finding(part, sheet, fault) for fault in faults)
        yield from _position_findings(part, sheet, dimensions, is_metric, is_alone)

    known = {size for part in named for size in _round_sizes(part.piece)}
    for size in sizes:
        is_a_hole = size.owner is Owner.PIECE and _SMALLEST_HOLE < size.millimetres < _LARGEST_HOLE
        if is_a_hole and not has_near(known, size.millimetres, DRAWING_LIMITS.diameter):
            yield Finding(
                first, sheet, f"the sheet calls for {size.words}, and the NC1 has no hole of that size."
            )


def _is_detailed_too(text: SheetText, other: Piece, piece: Piece) -> bool:
    """Return whether a sheet names another piece's section both in its bill and again, as under a detail."""
    return other.section != piece.section and text.count_section(other.section.name) > 1


def _is_metric(text: SheetText, piece: Piece, is_metric_job: bool) -> bool:
    """Return whether a sheet is in millimetres. It has the job's units unless only others give its length."""
    in_millimetres = has_near(text.metric_lengths, piece.length, DRAWING_LIMITS.bbox)
    in_inches = has_near(text.imperial_lengths, piece.length, DRAWING_LIMITS.bbox)
    if in_millimetres == in_inches:
        return is_metric_job
    return in_millimetres and "'" not in text.lines


def _length_faults(text: SheetText, piece: Piece, is_metric: bool, is_alone: bool) -> Iterator[str]:
    lengths = text.metric_lengths if is_metric else text.imperial_lengths
    if is_alone:
        stated = {
            length
            for length in text.stated_lengths(piece.section, is_metric)
            if abs(length - piece.length) < _RIVAL_LENGTH
        }
        lengths = stated or lengths
    if lengths and not has_near(lengths, piece.length, DRAWING_LIMITS.bbox):
        in_nc1 = format_size(piece.length, is_metric)
        nearest = format_size(min(lengths, key=lambda length: abs(length - piece.length)), is_metric)
        yield f"the NC1's length is {in_nc1}, and the sheet's nearest is {nearest}."


def _hole_size_faults(
    text: SheetText, sizes: list[HoleSize], piece: Piece, is_metric: bool, is_alone: bool
) -> Iterator[str]:
    has_own_call_outs = is_alone and any(size.owner is Owner.PIECE for size in sizes)
    given = {size.millimetres for size in sizes if size.owner is not Owner.FITTING or not has_own_call_outs}
    missing = missing_hole_sizes(text, piece)
    if has_own_call_outs:  # then a number that is not about its holes gives no size to them
        diameters = sorted({hole.diameter for hole in piece.holes})
        missing = [size for size in diameters if not has_near(given, size, DRAWING_LIMITS.diameter)]
    for diameter in missing:
        yield f"the NC1 has holes of {format_size(diameter, is_metric)}, and the sheet has no such size."


def _position_findings(
    part: JobPart, sheet: PdfPages, dimensions: Dimensions, is_metric: bool, is_alone: bool
) -> Iterator[Finding]:
    if part.piece.bends:
        yield Finding(
            part, sheet, "a bent plate's holes and cuts are dimensioned as formed", is_warning=False
        )
        return
    outcome = check_positions(part.piece, dimensions, is_alone)
    if outcome.unchecked:
        yield Finding(part, sheet, outcome.unchecked, is_warning=False)
    for miss in outcome.misses[:_MOST_MISSES]:
        place = f"{miss.feature} at {format_size(miss.distance, is_metric)} from {miss.datum}"
        if miss.figure is None:
            yield Finding(part, sheet, f"the NC1 has {place}, and no dimension on the sheet gives that.")
        else:
            yield Finding(
                part, sheet, f"the NC1 has {place}, and the sheet has {format_size(miss.figure, is_metric)}."
            )


def _round_sizes(piece: Piece) -> Iterator[float]:
    """Yield each size that a sheet may call out as a diameter: of a hole, a slot, a countersink or an arc."""
    for hole in piece.holes:
        yield hole.diameter
        yield hole.diameter + hole.travel
        yield from (countersink.diameter for countersink in hole.countersinks)
    for element in piece.elements:
        for contour in element.contours:
            yield from (2 * abs(vertex.radius) for vertex in contour.vertices)


def _section_fault(section: Section) -> str:
    """Return how a section differs from the catalogue's of its name, or nothing."""
    listed = find_shape(section.name)
    if not listed:
        return "is not in the catalogue"
    if listed.kind is not section.kind:
        return f"is a {section.kind} in its NC1 header, and a {listed.kind} in the catalogue"
    in_job, in_catalogue = _section_sizes(section), _section_sizes(listed)
    return "; ".join(
        f"has a {name} of {in_job[name]:.2f} mm, and the catalogue's is {in_catalogue[name]:.2f}"
        for name, tolerance in _SECTION_TOLERANCES.items()
        if abs(in_job[name] - in_catalogue[name]) > tolerance
    )


def _section_sizes(section: Section) -> dict[str, float]:
    depth, width = section.depth, section.width
    if section.kind in (Kind.ANGLE, Kind.TUBE):  # a header may give their sides in either order
        depth, width = max(depth, width), min(depth, width)
    return {"depth": depth, "width": width, "web": section.web_thickness, "flange": section.flange_thickness}
