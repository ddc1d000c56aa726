"""Finds the names of sections in a sheet's text, and tells whether one of them is a piece's."""

import re

from steelenv.jobs.intake.figures import FRACTION
from steelenv.steel.catalogue import find_shape
from steelenv.steel.designations import parse_designation
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind, Section

_SIZE = rf"""(?:(?:\d{{1,3}}[ -])?{FRACTION}|\d{{0,4}}[.,]\d{{1,4}}|\d{{1,4}})"?(?![\d'/]|-\d)"""
_BY = rf" ?[X*] ?{_SIZE}"
_MEMBERS = (
    rf"(?:HSS|TS|UK?[BC]|(?:CF)?[RS]HS|PFC) ?{_SIZE}{_BY}(?:{_BY})?",
    rf"(?:W|HP|M?C|[WMS]T|CHS) ?{_SIZE}{_BY}",
    r"(?:IP[ENB]|UP[EN]|UNP|HE[ABM]?) ?\d{2,4}(?: ?[ABM]\b)?",
    rf"{_SIZE}{_BY}{_BY} ?(?:UK?[BC]|[RS]HS|PFC)\b",
    rf"PIPE ?{_SIZE}(?: ?(?:STD|X?XS|SCH ?\d\d)\b|{_BY})",
)
_OTHERS = (
    rf"(?:L|RSA|UKA) ?{_SIZE}{_BY}(?:{_BY})?",
    rf"{_SIZE}{_BY}{_BY} ?(?:RSA|L)\b",
    rf"[SM]{_SIZE}X{_SIZE}",  # or a metric bolt, and so no proof of a main member
    rf"(?:ROD|RB|RD(?! )) ?Ø?{_SIZE}",  # RD and a space is the origin of running dimensions
)
_PLATE = (
    rf"(?:(?:B?PLT?|PLATE|FLT?|FLAT|FB|BL|BAR)\.?|T ?=) ?{_SIZE}(?:{_BY})?"
    rf"|{_SIZE}(?:{_BY})?(?:MM)? ?(?:PLT?|PLATE|FLT|FLAT|THK|THICK)\b(?! ?\d)"
)
_START = r"(?:(?<![A-Z\d])|(?<=\dX))"

_MEMBER_NAME = re.compile(rf"{_START}(?:{'|'.join(_MEMBERS)})", re.IGNORECASE)
_PLATE_NAME = re.compile(_PLATE, re.IGNORECASE)
SECTION_NAME = re.compile(rf"{_START}(?:{'|'.join((*_MEMBERS, *_OTHERS, _PLATE))})", re.IGNORECASE)

_SAME_SIDE = 1.0
"""Two tables round one section's depth and width to within this many millimetres of each other."""
_SAME_THICKNESS = 0.08
"""A header may give a tube's design wall, which is less than its name's by 7 per cent."""
_SAME_PLATE = 0.4
"""A plate's thickness in millimetres is this near to its name's, if one of them is converted."""


def names_a_member(text: str) -> bool:
    """Return whether the text has the name of a beam's, a channel's, a tee's or a tube's section."""
    return bool(_MEMBER_NAME.search(text))


def is_name_of(name: str, section: Section) -> bool:
    """Return whether a name from a sheet is the section's, in any spelling and in either units."""
    on_sheet, own = parse_designation(name), parse_designation(section.name)
    if on_sheet == own:
        return True
    if section.kind is Kind.PLATE:
        sizes = on_sheet.sizes if _PLATE_NAME.fullmatch(name) else ()
        return any(abs(size * unit - section.depth) < _SAME_PLATE for size in sizes for unit in (1, INCH))
    # The last size may be the piece's length, as in HSS6X.25 x 11.
    names = (name, re.sub(rf"{_BY}$", "", name, flags=re.IGNORECASE))
    own_listed = find_shape(section.name)
    for listed in filter(None, map(find_shape, names)):
        if _have_same_sizes(listed, own_listed) if own_listed else _are_alike(listed, section):
            return True
    return False


def is_spelt_in(text: str, name: str) -> bool:
    """Return whether the text has a section's very name, however it is spaced, and not a longer one."""
    letters = re.sub(r"[\s-]", "", name)
    pattern = "[ -]?".join("[X*]" if letter in "xX*" else re.escape(letter) for letter in letters)
    return bool(letters and re.search(rf"{_START}{pattern}(?![\d/]|\.\d)", text, re.IGNORECASE))


def _sizes(section: Section) -> list[float]:
    return [*sorted((section.depth, section.width)), section.web_thickness, section.flange_thickness]


def _have_same_sizes(one: Section, other: Section) -> bool:
    """Return whether two sections of the catalogue are one, as W12X26 and W310X39 are."""
    pairs = zip(_sizes(one), _sizes(other), strict=True)
    return one.kind is other.kind and all(abs(a - b) < _SAME_PLATE for a, b in pairs)


def _are_alike(listed: Section, section: Section) -> bool:
    """Return whether a section of the catalogue has the sizes of one whose name is the shop's own."""
    *sides, web, flange = zip(_sizes(listed), _sizes(section), strict=True)
    return (
        listed.kind is section.kind
        and all(abs(a - b) <= _SAME_SIDE for a, b in sides)
        and all(abs(a - b) <= _SAME_THICKNESS * a for a, b in (web, flange))
    )
