"""Reads the ST block, which gives the piece's labels, section, length and mitres."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from steelenv.errors import NC1Error, UnsupportedNC1Error
from steelenv.nc1.faces import KINDS_BY_CODE
from steelenv.nc1.lines import LONGEST_QUOTE, MAX_NUMBER, NUMBER, TextLine
from steelenv.nc1.round_sections import round_section, unrolled_pipe
from steelenv.steel.catalogue import find_shape
from steelenv.steel.contour import ROUNDING, tidy
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section

MAX_LENGTH = 50_000
STEEPEST_CUT = 89
"""A cut at this many degrees from square, or more, runs along the piece."""
MOST_NOTES = 4
"""The standard ends the header with four lines of free text."""

_DETAILING_ERROR = 1.6
"""Exporters round a section's sizes to detailing fractions, which moves each by up to 1/16 inch."""
_LEAST_SIZE = 0.1
"""No steel is thinner than this, so a smaller size is a field that was left at 0."""
_FURTHEST_LOOKAHEAD = 8
"""Only so many lines are searched for the next one with text, so that a run of blank ones stays cheap."""
_LINES_FOR_SIZES = 40
"""The section's sizes are looked for in only so many lines after a profile code, for the same reason."""

_UNSUPPORTED_CODES = {"C": "lipped channels", "SO": "special sections"}

# These are the header's fields, in the order of their lines. Messages call the numbers by these names.
_LABELS = ("order", "drawing", "phase", "mark", "grade", "quantity", "profile", "code")
_SIZES = ("length", "height", "flange width", "flange thickness", "web thickness", "radius")
_CUT_ANGLES = (
    "web cut at the start",
    "web cut at the end",
    "flange cut at the start",
    "flange cut at the end",
)
_NUMBERS = (*_SIZES, "weight", "paint area", *_CUT_ANGLES)


class Mitre(NamedTuple):
    """The two cut angles of one end, in degrees from square."""

    web: float
    flange: float


@dataclass(frozen=True)
class Header:
    """What the ST block says, with the numbers of the lines that later messages may name."""

    stock: Piece
    """This is the piece as it would be if no block changed it."""
    start_mitre: Mitre
    end_mitre: Mitre
    height_line: int
    mitre_line: int
    last_line: int
    girth: float | None = None
    """A pipe that is written as an unrolled plate is this wide."""


def read_header(lines: list[TextLine], comments: list[str]) -> Header:
    """Read the header from the lines after ST."""
    label_lines = _label_lines(lines)
    labels = {name: line.text.strip() for name, line in label_lines.items()}
    kind = _kind_of(label_lines["code"])
    number_lines = _number_lines(lines, after=label_lines["code"])
    numbers = {name: _number(line, name) for name, line in number_lines.items()}
    if len(numbers) < len(_NUMBERS):
        raise lines[-1].error("the file is cut short inside its header")
    _check_length_and_angles(numbers, number_lines)

    section = _section(kind, labels["profile"], numbers, number_lines)
    girth = None
    if kind is Kind.PLATE and (
        pipe := unrolled_pipe(section, numbers["length"], label_lines["profile"].number)
    ):
        section, girth = pipe, section.width

    mark, phase = labels["mark"], labels["phase"]
    # Some exporters swap the mark and the phase; their first comment is the mark as a file name.
    if comments and re.sub(r"(?i)\.nc1?$", "", comments[0]) == phase:
        mark, phase = phase, mark
    last_number = number_lines[_NUMBERS[-1]]
    note_lines = _note_lines([line for line in lines if line.number > last_number.number])
    stock = replace(
        Piece.stock(mark, section, numbers["length"]),
        order=labels["order"],
        drawing=labels["drawing"],
        phase=phase,
        grade=labels["grade"],
        quantity=_quantity(labels["quantity"]),
        notes=_notes(note_lines),
    )
    web_start, web_end, flange_start, flange_end = (numbers[name] for name in _CUT_ANGLES)
    return Header(
        stock=stock,
        start_mitre=Mitre(web=web_start, flange=flange_start),
        end_mitre=Mitre(web=web_end, flange=flange_end),
        height_line=number_lines["height"].number,
        mitre_line=number_lines[_CUT_ANGLES[0]].number,
        last_line=note_lines[-1].number if note_lines else last_number.number,
        girth=girth,
    )


def check_tee(header: Header) -> None:
    """Refuse a tee whose depth and width are the catalogue's, but in each other's lines.

    The standard lays a tee's flange along the height. A file that stands it upright may also mean other
    elements by its faces, so the two sizes cannot just be swapped.
    """
    tee = header.stock.section
    if tee.kind is not Kind.TEE:
        return
    listed = find_shape(tee.name)
    if listed is None or listed.kind is not Kind.TEE:
        return
    error_as_written = max(abs(tee.depth - listed.depth), abs(tee.width - listed.width))
    error_if_swapped = max(abs(tee.width - listed.depth), abs(tee.depth - listed.width))
    if error_as_written > _DETAILING_ERROR and error_if_swapped < error_as_written / 2:
        cause = (
            f"a tee's height must be the width of its flange, which for {listed.name} is {listed.width:g}, "
            f"and not its depth of {tee.width:g}; tees that stand upright are not supported"
        )
        raise UnsupportedNC1Error(cause, header.height_line)


def _label_lines(lines: list[TextLine]) -> dict[str, TextLine]:
    """Return the line of each label. Blank lines count as labels, unless that displaces the profile code."""
    code_index = _LABELS.index("code")
    readings = (lines, [line for line in lines if line.text], [line for line in lines if not line.is_blank])
    with_code = [kept for kept in readings if len(kept) > code_index and _is_profile_code(kept[code_index])]
    if with_code:
        # A mark may look like a code, but the section's sizes do not follow it.
        best = max(with_code, key=lambda kept: _count_leading_sizes(kept[len(_LABELS) :]))
        return dict(zip(_LABELS, best, strict=False))
    if len(lines) <= len(_LABELS):
        raise NC1Error("the file is cut short inside its header", lines[-1].number if lines else 1)
    line = lines[code_index]
    raise line.error(
        f"'{line.text.strip()[:LONGEST_QUOTE]}' is not a profile code, which header line 8 must be"
    )


def _is_profile_code(line: TextLine) -> bool:
    code = line.text.strip().upper()
    return code in KINDS_BY_CODE or code in _UNSUPPORTED_CODES


def _count_leading_sizes(lines: list[TextLine]) -> int:
    """Return how many of the first lines look like the length and the section's sizes."""
    texts = [line.text.strip() for line in lines[:_LINES_FOR_SIZES] if not line.is_blank]
    sizes = takewhile(lambda text: re.fullmatch(r"[-+0-9., ]+", text), texts[: len(_SIZES)])
    return len(list(sizes))


def _kind_of(code_line: TextLine) -> Kind:
    code = code_line.text.strip().upper()
    if code in _UNSUPPORTED_CODES:
        cause = f"{_UNSUPPORTED_CODES[code]} (profile code {code}) are not supported"
        raise UnsupportedNC1Error(cause, code_line.number)
    return KINDS_BY_CODE[code]


def _number_lines(lines: list[TextLine], after: TextLine) -> dict[str, TextLine]:
    """Return the line of each of the header's numbers, as far as the file goes."""
    following = [line for line in lines if line.number > after.number and not line.is_blank]
    return dict(zip(_NUMBERS, following, strict=False))


def _number(line: TextLine, name: str) -> float:
    text = line.text.strip()
    if name == "length" and "," in text:
        text = _without_saw_length(line)
    if not re.fullmatch(NUMBER, text) or abs(float(text)) > MAX_NUMBER:
        raise line.error(
            f"the header's {name} must be a number up to {MAX_NUMBER:,}, not '{text[:LONGEST_QUOTE]}'"
        )
    return tidy(float(text))


def _without_saw_length(line: TextLine) -> str:
    """Return the length from a line that has a comma.

    The standard puts a comma between the length and the saw length, but people put one inside a number.
    """
    text = line.text.strip()
    quoted = text[:LONGEST_QUOTE]
    length, _, saw_length = (part.strip() for part in text.partition(","))
    if not re.fullmatch(NUMBER, length) or (saw_length and not re.fullmatch(NUMBER, saw_length)):
        raise line.error(f"the header's length must be a number, or two with a comma between, not '{quoted}'")
    # One number may be written 1234,50 or 1.234,50 or 1,234.50.
    may_be_one = re.fullmatch(r"([0-9]+|[0-9]{1,3}\.[0-9]{3}),[0-9]+|[0-9]{1,3},[0-9]{3}\.[0-9]*", text)
    # With 1234,00 both readings give one length, but 12,000 may be twelve thousand.
    if not may_be_one or re.fullmatch("[0-9]+,00?", text):
        return length
    # A saw length is the length and what its mitres overhang.
    if not float(length) <= float(saw_length) <= 2 * float(length):
        raise line.error(
            f"the length '{quoted}' is ambiguous: a comma here starts the saw length, which cannot be "
            f"{saw_length[:LONGEST_QUOTE]}; write the length with a decimal point and no comma"
        )
    return length


def _check_length_and_angles(numbers: dict[str, float], lines: dict[str, TextLine]) -> None:
    if not 0 < numbers["length"] <= MAX_LENGTH:
        raise lines["length"].error(f"the length must be above 0 and at most {MAX_LENGTH:,} mm")
    for name in _CUT_ANGLES:
        if abs(numbers[name]) >= STEEPEST_CUT:
            raise lines[name].error(f"a cut angle of {numbers[name]:g} degrees runs along the piece")


def _quantity(text: str) -> int:
    """Return the number of pieces, which is 1 unless the file gives a number."""
    return int(float(text)) if re.fullmatch(NUMBER, text) else 1


def _section(kind: Kind, name: str, numbers: dict[str, float], lines: dict[str, TextLine]) -> Section:
    height, flange_width = numbers["height"], numbers["flange width"]
    web, flange = numbers["web thickness"], numbers["flange thickness"]
    if kind is Kind.PLATE:
        # One exporter puts the thickness in the height's line, and the width in the next.
        width = flange_width if height == web < flange_width else height
        thickness = web or flange
        _require_sizes({"height": width, "web thickness": thickness}, lines)
        return Section.plate(name, width, thickness)

    if kind.is_round:
        return _round_section(name, numbers, lines)

    if kind is Kind.ANGLE:
        # An angle's thickness may be given only once.
        flange, web = flange or web, web or flange
    _require_sizes(
        {"height": height, "flange width": flange_width, "flange thickness": flange, "web thickness": web},
        lines,
    )
    depth, width = height, flange_width
    if kind is Kind.TEE:
        depth, width = flange_width, height
    section = Section(
        kind=kind,
        name=name,
        depth=depth,
        width=width,
        web_thickness=web,
        flange_thickness=flange,
        radius=max(numbers["radius"], 0),
    )
    for slab in section.slabs:
        crossing = [other for other in section.slabs if other.normal != slab.normal]
        if sum(other.thickness for other in crossing) >= slab.span[1] - slab.span[0]:
            cause = f"the section's thicknesses leave no room for its {slab.name}"
            raise lines["flange thickness"].error(cause)
    return section


def _round_section(name: str, numbers: dict[str, float], lines: dict[str, TextLine]) -> Section:
    """Return a pipe or a rod. Its diameter and its wall may each be given once or twice."""
    sizes = []
    for first, second in (("height", "flange width"), ("web thickness", "flange thickness")):
        if numbers[first] and numbers[second] and abs(numbers[first] - numbers[second]) > ROUNDING:
            raise lines[second].error(
                f"a round section's {first} and {second} must be equal, or one of them 0"
            )
        sizes.append(numbers[first] or numbers[second])
    diameter, wall = sizes
    _require_sizes({"height": diameter} | ({"web thickness": wall} if wall else {}), lines)
    return round_section(name, diameter, wall, numbers["weight"], lines["web thickness"].number)


def _require_sizes(sizes: dict[str, float], lines: dict[str, TextLine]) -> None:
    for name, size in sizes.items():
        if size < _LEAST_SIZE:
            raise lines[name].error(f"the header's {name} is {size:g}; it must be at least {_LEAST_SIZE}")


def _note_lines(lines: list[TextLine]) -> list[TextLine]:
    """Return up to four lines of free text, with the blank lines among them if there is room."""
    notes: list[TextLine] = []
    for index, line in enumerate(lines):
        ahead = lines[index + 1 : index + 1 + _FURTHEST_LOOKAHEAD]
        following = next((later for later in ahead if not later.is_blank), None)
        if line.ends_header(following) or (line.opens_block and len(notes) >= MOST_NOTES):
            break
        notes.append(line)
    written = [line for line in notes if not line.is_blank]
    if len(written) > MOST_NOTES:
        cause = "the header has more than four lines of free text; is a block code missing?"
        raise written[MOST_NOTES].error(cause)
    if all(line.is_blank for line in notes[MOST_NOTES:]):
        return notes[:MOST_NOTES]
    return written


def _notes(lines: list[TextLine]) -> tuple[str, ...]:
    """Return the texts of the notes, without the empty ones at the end."""
    texts = [line.text.strip() for line in lines]
    while texts and not texts[-1]:
        texts.pop()
    return tuple(texts)
