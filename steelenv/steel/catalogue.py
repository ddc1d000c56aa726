"""Looks up rolled sections by name. NOTICE says where each table comes from."""

import difflib
import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from steelenv.errors import InputError, printable
from steelenv.steel.contour import tidy
from steelenv.steel.designations import Designation, nearest_sixteenth, parse_designation
from steelenv.steel.inches import INCH
from steelenv.steel.named_sizes import TUBE_CORNER_IN_WALLS, section_from_name
from steelenv.steel.section import Kind, Section
from steelenv.steel.soft_metric import inch_twin

_EUROPEAN_SERIES = ("IPE", "HEA", "HEB", "HEM", "UPN")
_SHIPPED_TABLE = Path(__file__).parents[1] / "data" / "sections.json"
"""It gives each UB, UC, UPE and IPN by name: its depth, width, web, flange and root radius."""

_LONGEST_QUOTE = 40
"""A message quotes only so much of a name."""

# These are chosen so that the suggestions are few and look related to the name.
_MOST_SUGGESTIONS = 5
_LEAST_SIZE_RATIO = 0.7
_GREATEST_SIZE_RATIO = 1.5
_LEAST_SIMILARITY = 0.5


class _Entry(NamedTuple):
    """A section's name in its table, and the function that reads its sizes."""

    name: str
    load: Callable[[], Section]


class UnknownShapeError(InputError):
    """The catalogue does not hold the designation. The message offers near names."""


def lookup_shape(designation: str) -> Section:
    """Return the section of that name, in millimetres, however the name is spelled."""
    if section := find_shape(designation):
        return section
    message = f"no section is called '{printable(designation[:_LONGEST_QUOTE])}'"
    if near := _near_names(designation):
        message += f"; near names: {', '.join(near)}"
    raise UnknownShapeError(message)


@cache
def find_shape(designation: str) -> Section | None:
    """Return the section of that name, or None if there is none."""
    parsed = parse_designation(designation)
    if parsed in _index():
        return _index()[parsed].load()
    if twin := inch_twin(parsed, _index()):
        sizes = "X".join(f"{size:g}" for size in parsed.sizes)
        return replace(_index()[twin].load(), name=f"{parsed.series}{sizes}")
    return section_from_name(parsed)


@cache
def listed_sections() -> tuple[Section, ...]:
    """Return every section that a table lists. Those whose names give their sizes are not among them."""
    return tuple(entry.load() for entry in _index().values())


def is_same_name(one: str, other: str) -> bool:
    """Say whether two names are spellings of one designation."""
    return parse_designation(one) == parse_designation(other)


@cache
def _index() -> dict[Designation, _Entry]:
    entries = [*_aisc_entries(), *_european_entries(), *_shipped_entries()]
    return {parse_designation(entry.name): entry for entry in entries}


def _aisc_entries() -> Iterator[_Entry]:
    # Its source has bad escapes, of which Python warns as it compiles them.
    with warnings.catch_warnings(action="ignore"):
        from efficalc import sections as aisc

    for name in aisc.ALL_AISC_WIDE_FLANGE_NAMES:
        yield _Entry(name=name, load=partial(_aisc_flanged, Kind.BEAM, aisc.get_aisc_wide_flange, name))
    for name in aisc.ALL_AISC_CHANNEL_NAMES:
        yield _Entry(name=name, load=partial(_aisc_flanged, Kind.CHANNEL, aisc.get_aisc_channel, name))
    for name in aisc.ALL_AISC_TEE_NAMES:
        yield _Entry(name=name, load=partial(_aisc_flanged, Kind.TEE, aisc.get_aisc_tee, name))
    for name in aisc.ALL_AISC_ANGLE_NAMES:
        yield _Entry(name=name, load=partial(_aisc_angle, aisc.get_aisc_angle, name))
    for name in aisc.ALL_AISC_RECTANGULAR_NAMES:
        if not name.endswith("Ga"):  # such a name gives a gauge number, and no thickness
            yield _Entry(name=name, load=partial(_aisc_tube, name))
    for name in aisc.ALL_AISC_CIRCULAR_NAMES:
        yield _Entry(name=name.upper(), load=partial(_aisc_pipe, aisc.get_aisc_circular, name))


def _european_entries() -> Iterator[_Entry]:
    import steel_sections

    for series in _EUROPEAN_SERIES:
        for row in steel_sections.series(series):
            name = row.section.replace(" ", "")
            yield _Entry(name=name, load=partial(_european_section, name, row))


def _shipped_entries() -> Iterator[_Entry]:
    for name, sizes in json.loads(_SHIPPED_TABLE.read_bytes()).items():
        kind = Kind.CHANNEL if name.startswith("UPE") else Kind.BEAM
        yield _Entry(name=name, load=partial(Section, kind, name, *map(float, sizes)))


def _millimetres(inches: float) -> float:
    return tidy(inches * INCH)


def _aisc_flanged(kind: Kind, read_row: Callable[[str], Any], name: str) -> Section:
    row = read_row(name)
    return Section(
        kind=kind,
        name=row.AISC_name,
        depth=_millimetres(row.d),
        width=_millimetres(row.bf),
        web_thickness=_millimetres(row.tw),
        flange_thickness=_millimetres(row.tf),
        radius=_millimetres(nearest_sixteenth(row.kdet) - row.tf),
    )


def _aisc_angle(read_row: Callable[[str], Any], name: str) -> Section:
    row = read_row(name)
    long_leg, short_leg, thickness = parse_designation(row.AISC_name).sizes
    return Section(
        kind=Kind.ANGLE,
        name=row.AISC_name,
        depth=_millimetres(long_leg),
        width=_millimetres(short_leg),
        web_thickness=_millimetres(thickness),
        flange_thickness=_millimetres(thickness),
        radius=_millimetres(nearest_sixteenth(row.kdet) - thickness),
    )


def _aisc_tube(name: str) -> Section:
    depth, width, wall = parse_designation(name).sizes
    return Section(
        kind=Kind.TUBE,
        name=name,
        depth=_millimetres(depth),
        width=_millimetres(width),
        web_thickness=_millimetres(wall),
        flange_thickness=_millimetres(wall),
        radius=_millimetres(TUBE_CORNER_IN_WALLS * wall),
    )


def _aisc_pipe(read_row: Callable[[str], Any], name: str) -> Section:
    if name.startswith("HSS"):
        diameter, wall = parse_designation(name).sizes  # The table rounds 6.625 to 6.63.
    else:
        row = read_row(name)
        diameter, wall = row.OD, row.tnom
    return Section.pipe(name.upper(), _millimetres(diameter), _millimetres(wall))


def _european_section(name: str, row: Any) -> Section:
    return Section(
        kind=Kind.CHANNEL if row.series == "UPN" else Kind.BEAM,
        name=name,
        depth=row.h_mm,
        width=row.b_mm,
        web_thickness=row.tw_mm,
        flange_thickness=row.tf_mm,
        radius=row.r_mm,
    )


def _near_names(name: str) -> list[str]:
    """Return the sections of the name's series that are nearest in size, or else those spelled most alike."""
    wanted = parse_designation(name)
    same_series = [listed for listed in _index() if listed.series == wanted.series]
    if not same_series or not wanted.sizes:
        spelling = name[:_LONGEST_QUOTE].upper().replace(" ", "")
        names = [entry.name for entry in _index().values()]
        return difflib.get_close_matches(spelling, names, n=_MOST_SUGGESTIONS, cutoff=_LEAST_SIMILARITY)

    def differences(listed: Designation) -> list[float]:
        return [abs(a - b) for a, b in zip(listed.sizes, wanted.sizes, strict=False)]

    nearest = sorted(same_series, key=differences)[:_MOST_SUGGESTIONS]
    least, greatest = _LEAST_SIZE_RATIO * wanted.sizes[0], _GREATEST_SIZE_RATIO * wanted.sizes[0]
    return [_index()[listed].name for listed in nearest if least < listed.sizes[0] < greatest]
