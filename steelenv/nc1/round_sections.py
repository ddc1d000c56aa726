"""Tells from a header whether a piece is a pipe or a rod, and of what size."""

import math
import re
from itertools import product

from steelenv.errors import UnsupportedNC1Error
from steelenv.steel.catalogue import find_shape
from steelenv.steel.contour import ROUNDING, tidy
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind, Section

_DENSITY = 7.85e-3  # kg per metre for each square millimetre of section
_WEIGHT_ERROR = 0.05
"""A header's weight is a section's if it is within this share of it."""
_NAMED_SIZE_ERROR = 1
"""A size in a section's name is rounded, and may be this many millimetres from the true one."""
_LEAST_PIPE_IN_WALLS = 4
"""A size in a name that is under so many thicknesses is a wall, and no diameter."""

_PIPE_NAME = re.compile(
    r"PIPE|CHS|ROHR|[0-9]\s*(STD|XX?S)$|^(HSSP?|E?PD|ROR?|TUB[EO]?|\u0422\u0440\.?)[-\s]*[0-9]"
    r"|^(D|KR|O|\u00d8)\s*[0-9.]+\s*[*X]",
    re.IGNORECASE,
)
_FLAT_NAME = re.compile(r"PL|FL|B|F", re.IGNORECASE)


def round_section(name: str, diameter: float, wall: float, weight: float, line: int) -> Section:
    """Return the section of a file with code RO or RU. Exporters swap those, so the wall decides."""
    listed = find_shape(name)
    if 0 < wall < diameter / 2 - ROUNDING:
        solid_weight = math.pi / 4 * diameter**2 * _DENSITY
        own_weight = math.pi * (diameter - wall) * wall * _DENSITY
        weighs_as_rod = math.isclose(weight, solid_weight, rel_tol=_WEIGHT_ERROR) and not math.isclose(
            weight, own_weight, rel_tol=_WEIGHT_ERROR
        )
        if weighs_as_rod or (listed and listed.kind is Kind.ROD):
            cause = f"{name} has a wall, but a solid bar's name or weight; which it is cannot be told"
            raise UnsupportedNC1Error(cause, line)
        return Section.pipe(name, diameter, wall)
    if _PIPE_NAME.search(name):
        raise UnsupportedNC1Error(f"{name} has a pipe's name, but no wall; which it is cannot be told", line)
    return Section.rod(name, diameter)


def unrolled_pipe(plate: Section, length: float, line: int) -> Section | None:
    """Return the pipe that a plate is the unrolled wall of, or None if it is only a plate.

    The name must give a diameter that unrolls to the plate's width, at the outside or the middle of the wall.
    """
    has_pipe_name = bool(_PIPE_NAME.search(plate.name))
    numbers = [float(number) for number in re.findall(r"[0-9]+(?:\.[0-9]+)?", plate.name)]
    sizes = [number * unit for number in numbers for unit in (1, INCH)]
    if not has_pipe_name:
        if _FLAT_NAME.match(plate.name) or any(_is_about(size, plate.width) for size in sizes):
            return None
        sizes = [size for size in sizes if not _is_about(size, length)]
    sizes = [size for size in sizes if size > _LEAST_PIPE_IN_WALLS * plate.depth]
    listed = find_shape(plate.name) if has_pipe_name else None
    if listed and listed.kind is Kind.PIPE and listed.depth > 2 * plate.depth:
        sizes = [listed.depth]

    for size, diameter in product(sizes, (plate.width / math.pi, plate.width / math.pi + plate.depth)):
        if _is_about(math.pi * size, math.pi * diameter):
            if not has_pipe_name:
                cause = f"{plate.name} is as wide as an unrolled pipe, but does not have a pipe's name"
                raise UnsupportedNC1Error(cause, line)
            # The name's size may be rounded, and the width is only to a hundredth.
            diameter = size if abs(size - diameter) < ROUNDING else round(diameter, 2)
            return Section.pipe(plate.name, tidy(diameter), plate.depth)
    if has_pipe_name:
        cause = f"the name {plate.name} is a pipe's, but gives no diameter that unrolls to {plate.width:g} mm"
        raise UnsupportedNC1Error(cause, line)
    return None


def _is_about(size: float, other: float) -> bool:
    return abs(size - other) < _NAMED_SIZE_ERROR
