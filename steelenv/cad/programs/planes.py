"""A quicker `Plane.named`, which gives the same planes.

CadQuery's own makes all twelve named planes to return one, and each step of a `Workplane` calls it. That is
a third of the time of a plain script.
"""

from typing import Any

from steelenv.cad.programs.kernel import cq

NAMES = ("XY", "YZ", "ZX", "XZ", "YX", "ZY", "front", "back", "left", "right", "top", "bottom")

cadquerys_named = cq.Plane.named
_PLANES = {name: cadquerys_named(name) for name in NAMES}
_DIRECTIONS = {name: (plane.xDir.toTuple(), plane.zDir.toTuple()) for name, plane in _PLANES.items()}
"""Each name has its plane's x direction and its normal."""


def speed_up_named_planes() -> None:
    """Put the quicker method in the place of CadQuery's own."""
    cq.Plane.named = classmethod(named)  # type: ignore[assignment, method-assign]


def named(cls: type[cq.Plane], stdName: Any, origin: Any = (0, 0, 0)) -> cq.Plane:
    if isinstance(stdName, str) and stdName in _DIRECTIONS:
        x_direction, normal = _DIRECTIONS[stdName]
        return cq.Plane(origin, x_direction, normal)
    return cadquerys_named(stdName, origin)  # It raises its usual error.


named.__qualname__ = cadquerys_named.__qualname__  # A call with the wrong arguments is told this name.
named.__doc__ = cadquerys_named.__doc__
