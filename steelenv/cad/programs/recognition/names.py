"""Names a section that has been measured."""

from steelenv.drawings.units import INCHES
from steelenv.steel.catalogue import listed_sections
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind, Section

_SIDE_ERROR, _WALL_ERROR = 1.6, 0.8
"""A model may have a section's detailing fractions, which differ from the table's sizes by up to these."""
_WALL_WEIGHT = 4
"""Sections of one series differ less in their walls than in their sides, so walls count for more."""
_ROUND_SIZE = 0.01
_SERIES = {Kind.ANGLE: "L", Kind.BEAM: "I", Kind.CHANNEL: "U", Kind.TEE: "T", Kind.TUBE: "RHS"}

_LISTED = listed_sections()
"""The server reads the tables once, for all its jobs."""


def name_of(section: Section) -> str:
    """Return the name of the nearest section in the catalogue, or else one that is made of the sizes."""
    sizes = _sizes(section)
    is_metric = all(_is_multiple(size, 0.5) for size in sizes)
    if section.kind is Kind.PLATE:
        if not is_metric and _is_multiple(section.depth, INCH / 16):
            return INCHES.plate_name(section.depth, section.width).replace(" ", "-")
        return f"PL{section.depth:g}X{section.width:.0f}"

    errors = {}
    for listed in _LISTED:
        if listed.kind is section.kind:
            depth, width, web, flange = (abs(a - b) for a, b in zip(sizes, _sizes(listed), strict=True))
            if max(depth, width) <= _SIDE_ERROR and max(web, flange) <= _WALL_ERROR:
                errors[listed.name] = round(depth + width + _WALL_WEIGHT * (web + flange), 2)
    # No table lists a metric angle or tube, so a near one in inches must not take its place.
    is_named_by_sizes = is_metric and section.kind not in (Kind.BEAM, Kind.CHANNEL, Kind.TEE)
    if errors and not (is_named_by_sizes and min(errors.values()) > 0):
        return min(errors, key=lambda name: errors[name])
    return _name_of_sizes(section)


def _name_of_sizes(section: Section) -> str:
    depth, width, web, flange = (f"{round(size, 1):g}" for size in _sizes(section))
    if section.kind is Kind.ROD:
        return f"RD{depth}"
    if section.kind is Kind.PIPE:
        return f"CHS{depth}X{web}"
    walls = web if web == flange and section.kind in (Kind.ANGLE, Kind.TUBE) else f"{web}X{flange}"
    return f"{_SERIES[section.kind]}{depth}X{width}X{walls}"


def _sizes(section: Section) -> tuple[float, float, float, float]:
    return section.depth, section.width, section.web_thickness, section.flange_thickness


def _is_multiple(size: float, step: float) -> bool:
    return abs(size - step * round(size / step)) < _ROUND_SIZE
