"""A soft metric name gives an American section in millimetres and kilograms: W310X39 is W12X26.

Handbooks round these names differently, as W310X38.7 and W310X39, so a name stands for the nearest section.
"""

import math
from collections.abc import Iterable

from steelenv.steel.designations import Designation, parse_designation
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind, Section

_KG_PER_M_IN_LB_PER_FT = 1.48816

_DEPTHS = {
    **{3: 75, 4: 100, 5: 130, 6: 150, 7: 180, 8: 200, 9: 230, 10: 250, 12: 310, 13: 330, 14: 360, 15: 380},
    **{16: 410, 18: 460, 20: 510, 21: 530, 24: 610, 27: 690, 30: 760, 33: 840, 36: 920, 40: 1000, 44: 1100},
}
"""A nominal depth in inches goes by this one in millimetres."""
_NOMINAL_DEPTHS: dict[str, dict[float, float]] = {
    **{series: {float(inch): mm for inch, mm in _DEPTHS.items()} for series in ("W", "HP", "S", "C", "MC")},
    "WT": {inch / 2: mm / 2 for inch, mm in _DEPTHS.items()},
}
_MASS_SLACK = 1.25
"""A handbook's mass is within this many kg/m of the converted weight, or else within the share below."""
_MASS_SLACK_SHARE = 0.005
_USUAL_MASSES = {
    # These common beams go by a mass that is not the nearest whole number.
    **{"W14X48": 72, "W16X36": 53, "W16X50": 75, "W16X77": 114, "W21X44": 66, "W21X48": 72},
    # A whole number would not tell these from their neighbours.
    **{"W6X9": 13.5, "MC6X7": 10.4, "WT12X52": 77.5},
}

_SIDE_SLACK = 0.51
"""A tube's side is rounded to a millimetre at the most, and its wall to a tenth."""
_WALL_SLACK = 0.07


def tenths(millimetres: float) -> float:
    """Round a size to a tenth of a millimetre. A half is rounded up, so that 1/4 inch is 6.4."""
    return math.floor(round(10 * millimetres, 6) + 0.5) / 10


def inch_twin(metric: Designation, listed: Iterable[Designation]) -> Designation | None:
    """Return the listed designation in inches that a metric one stands for, if there is one."""
    alike = [each for each in listed if each.series == metric.series and len(each.sizes) == len(metric.sizes)]
    if not alike:
        return None
    if metric.series == "HSS":
        return _tube_twin(metric, alike)
    if metric.series in _NOMINAL_DEPTHS:
        return _flanged_twin(metric, alike)
    return None


def metric_name(section: Section) -> str:
    """Return a rolled section's soft metric name. One that has none keeps its own."""
    series, sizes = parse_designation(section.name)
    depth, width, wall = section.depth, section.width, tenths(section.web_thickness)
    if series in _NOMINAL_DEPTHS and sizes[0] in _NOMINAL_DEPTHS[series]:
        mass = _USUAL_MASSES.get(section.name, round(sizes[1] * _KG_PER_M_IN_LB_PER_FT))
        return f"{series}{_NOMINAL_DEPTHS[series][sizes[0]]:g}X{mass:g}"
    match section.kind:
        case Kind.ANGLE | Kind.TUBE:
            return f"{series}{max(depth, width):.0f}X{min(depth, width):.0f}X{wall:g}"
        case Kind.PIPE:
            return f"{'HSS' if series == 'HSS' else 'PIPE'}{tenths(depth):g}X{wall:g}"
        case Kind.ROD:
            return f"RD{tenths(depth):g}"
        case _:
            return section.name


def _flanged_twin(metric: Designation, alike: list[Designation]) -> Designation | None:
    depth, mass = metric.sizes
    depths = _NOMINAL_DEPTHS[metric.series]

    def misfit(listed: Designation) -> float:
        return abs(listed.sizes[1] * _KG_PER_M_IN_LB_PER_FT - mass)

    slack = max(_MASS_SLACK, _MASS_SLACK_SHARE * mass)
    near = [listed for listed in alike if depths.get(listed.sizes[0]) == depth and misfit(listed) <= slack]
    return min(near, key=misfit, default=None)


def _tube_twin(metric: Designation, alike: list[Designation]) -> Designation | None:
    def misfits(listed: Designation) -> list[float]:
        return [abs(inch * INCH - mm) for inch, mm in zip(listed.sizes, metric.sizes, strict=True)]

    near = [each for each in alike if max(misfits(each)) <= _SIDE_SLACK and misfits(each)[-1] <= _WALL_SLACK]
    return min(near, key=lambda listed: sum(misfits(listed)), default=None)
