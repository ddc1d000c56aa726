"""Makes the sections that need no table, since their names give their sizes."""

from steelenv.steel.contour import tidy
from steelenv.steel.designations import Designation
from steelenv.steel.inches import INCH, inches, sixteenths
from steelenv.steel.section import Kind, Section

_METRIC_KINDS = {"L": Kind.ANGLE, "RSA": Kind.ANGLE, "UKA": Kind.ANGLE, "RHS": Kind.TUBE, "SHS": Kind.TUBE}

# A metric name with sizes outside the range that mills make is taken for a mistake.
_LEAST_METRIC_SIDE = 20
_GREATEST_METRIC_SIDE = 600
_LEAST_METRIC_WALL = 1.5
_PIPE_DIAMETERS = (10, 2200)
_ROD_DIAMETERS = (3, 310)
_LEAST_METRIC_ROD = 6
"""A rod whose name has a smaller figure is in inches, unless its series is the metric RD."""

TUBE_CORNER_IN_WALLS = 2
"""No table gives a tube's outer corner radius. Twice the wall is the usual value."""


def section_from_name(designation: Designation) -> Section | None:
    """Return the section whose sizes are those in its name, or None if the name is of another kind."""
    series, sizes = designation
    if series in _METRIC_KINDS and len(sizes) == 3:
        return _angle_or_tube(series, *sizes)
    if series in ("CHS", "PIPE") and len(sizes) == 2:
        return _pipe(series, *sizes)
    if series in ("RB", "RD") and len(sizes) == 1:
        return _rod(series, *sizes)
    return None


def _angle_or_tube(series: str, depth: float, width: float, wall: float) -> Section | None:
    """Return a metric angle or hollow section, whose name gives every size but the radius."""
    if not _LEAST_METRIC_SIDE <= width <= depth <= _GREATEST_METRIC_SIDE:
        return None
    if not _LEAST_METRIC_WALL <= wall <= width / 4:
        return None
    kind = _METRIC_KINDS[series]
    return Section(
        kind=kind,
        name=f"{series}{depth:g}X{width:g}X{wall:g}",
        depth=depth,
        width=width,
        web_thickness=wall,
        flange_thickness=wall,
        radius=TUBE_CORNER_IN_WALLS * wall if kind is Kind.TUBE else 0.0,
    )


def _pipe(series: str, diameter: float, wall: float) -> Section | None:
    """Return a pipe that is named by its outside diameter and its wall, as CHS114.3X5 or PIPE4.5X0.237 is."""
    name = f"{series}{diameter:g}X{wall:g}"
    if series == "PIPE" and wall < _LEAST_METRIC_WALL:
        diameter, wall = tidy(diameter * INCH), tidy(wall * INCH)
    least, greatest = _PIPE_DIAMETERS
    if not (least <= diameter <= greatest and _LEAST_METRIC_WALL <= wall <= diameter / 4):
        return None
    return Section.pipe(name, diameter, wall)


def _rod(series: str, diameter: float) -> Section | None:
    name = f"{series}{diameter:g}"
    if series == "RB" and diameter < _LEAST_METRIC_ROD:
        is_fraction = (diameter * 16).is_integer()
        diameter = tidy(diameter * INCH)
        if is_fraction:
            name = f"RB{inches(sixteenths(diameter)).replace(' ', '-')}"
    least, greatest = _ROD_DIAMETERS
    return Section.rod(name, diameter) if least <= diameter <= greatest else None
