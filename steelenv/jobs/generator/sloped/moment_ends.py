"""Details a moment end, whose flanges are prepared for welding to a column on site. A tab takes the shear."""

import math
from dataclasses import dataclass, replace

from steelenv.jobs.generator import connections, cuts
from steelenv.jobs.generator.connections import PLATE_EDGE, BeamEnd
from steelenv.jobs.generator.parts import EPSILON
from steelenv.jobs.generator.sloped.ends import on_either_side
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.contour import Bevel, Side, tidy
from steelenv.steel.corners import Corner
from steelenv.steel.inches import INCH, round_up

# These are typical shop values, in inches.
ROOT_OPENING = 0.25
"""The bottom flange stops this far from the column."""
_BEVEL_ANGLES = (30, 45)
_STEPS = (3 / 16, 1 / 4)
"""The top flange is set back by one of these from the bottom one, and the web by one more."""
_ACCESS_HOLE_HEIGHTS = (1, 1, 1.25)
_ACCESS_HOLE_LENGTHS = (1.5, 2)


@dataclass(frozen=True)
class WeldPreparation:
    """Holds the one detail that all the moment ends of a job follow.

    Both bevels open upwards, so that the welder works downhand. Setbacks run from the bottom flange's tip.
    """

    top_setback: float
    web_setback: float
    bevel_angle: float
    hole_height: float
    hole_length: float
    """An access hole runs this far past the tip of its flange."""

    @classmethod
    def at_random(cls, structure: Structure) -> "WeldPreparation":
        top_setback = structure.pick(*_STEPS)
        return cls(
            top_setback=top_setback,
            web_setback=top_setback + structure.pick(*_STEPS),
            bevel_angle=structure.pick(*_BEVEL_ANGLES),
            hole_height=structure.pick(*_ACCESS_HOLE_HEIGHTS),
            hole_length=structure.between(*_ACCESS_HOLE_LENGTHS, step=0.25),
        )

    def connect(self, structure: Structure, end: BeamEnd) -> None:
        """Cut the end of a beam, and add its tab."""
        self._cut_web(end)
        self._bevel_flanges(end)
        standards, web_cut = structure.standards, end.beam.shape.tf + self.hole_height
        # The bolts keep their edge distances from the web's end and from the access holes.
        structure = structure.with_standards(
            end_distance=standards.end_distance + self.web_setback,
            row_drop=max(round_up(web_cut + PLATE_EDGE, 0.5) - standards.first_row, 0),
        )
        connections.add_tab(
            structure, replace(on_either_side(structure, end), web_cut=web_cut), is_slotted=True
        )

    def _cut_web(self, end: BeamEnd) -> None:
        """Cut the access holes. The web's outline runs through the flanges, so it follows their bevels."""
        shape = end.beam.shape
        run = shape.tf * math.tan(math.radians(self.bevel_angle))
        from_tip = [
            Corner(0, 0),
            Corner(run, shape.tf),
            *self._access_hole(0, shape.tf, into_web=1),
            *reversed(self._access_hole(self.top_setback, shape.d - shape.tf, into_web=-1)),
            Corner(self.top_setback, shape.d - shape.tf),
            Corner(self.top_setback + run, shape.d),
        ]
        upwards = [each._replace(x=cuts.station_from_end(end.beam, end.index, each.x)) for each in from_tip]
        tip = upwards[0].x
        ring = end.beam.corners("web")
        # The outline runs anticlockwise: up the finish, and down the start, where the list begins and ends.
        if end.index == cuts.FINISH:
            bottom, top = (index for index, corner in enumerate(ring) if abs(corner.x - tip) < EPSILON)
            ring[bottom : top + 1] = upwards
        else:
            ring[:] = [*ring[1:-1], *reversed(upwards)]

    def _access_hole(self, flange_tip: float, flange_face: float, into_web: int) -> list[Corner]:
        """Return a hole's corners, from the flange's inner face round to the web's end."""
        root, far_side = flange_tip + self.hole_length, flange_face + into_web * self.hole_height
        radius = self.hole_height / 2
        return [
            Corner(root, flange_face, radius),
            Corner(root, far_side, radius),
            Corner(self.web_setback, far_side),
        ]

    def _bevel_flanges(self, end: BeamEnd) -> None:
        beam = end.beam
        cuts.shorten_flange(beam, cuts.TOP, end.index, self.top_setback)
        bevel = Bevel(side=Side.HIGH, angle=self.bevel_angle, depth=tidy(beam.shape.tf * INCH))
        for flange, setback in ((cuts.TOP, self.top_setback), (cuts.BOTTOM, 0)):
            beam.bevels[flange, cuts.station_from_end(beam, end.index, setback)] = bevel
