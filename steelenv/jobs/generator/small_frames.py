"""Details frames that are smaller than one bay: a post with an arm, and a welded portal."""

from steelenv.jobs.generator.building import Building
from steelenv.jobs.generator.parts import DraftPart, InchShape, X, Z, inch_shape, rectangle

_POSTS = ("W8X24", "W8X31", "W10X33", "W10X49", "W12X40")
_BEAMS = ("W8X18", "W10X12", "W10X22", "W12X14", "W12X19", "W12X26")

# These are typical sizes, in inches.
_HEIGHTS = (96, 168)
_ARM_REACHES = (60, 108)
_ARM_SETBACKS = (2, 9)
"""An arm stops this far short of the grid line at its tip."""
_PORTAL_SPANS = (120, 240)
_ABOVE_BEAM = 3
_BASE_OVERHANG = 2
_BASE_THICKNESSES = (0.75, 1.25)


class PostAndArm(Building):
    """It has two pieces: a post that is cast into its footing, and an arm that is welded to it on site."""

    def _detail(self, bays: int) -> None:
        structure = self.structure
        self.xs, self.ys = [0, structure.between(*_ARM_REACHES)], [0]
        self.levels = [structure.between(*_HEIGHTS)]
        post = _add_post(self, inch_shape(structure.pick(*_POSTS)), 0)
        _add_beam(self, [post], start=post.shape.d / 2, end=self.xs[1] - structure.between(*_ARM_SETBACKS))


class WeldedPortal(Building):
    """It has five pieces: two posts on base plates, and a beam that is welded between them on site."""

    def _detail(self, bays: int) -> None:
        structure = self.structure
        self.xs, self.ys = [0, structure.between(*_PORTAL_SPANS)], [0]
        self.levels = [structure.between(*_HEIGHTS)]
        shape = inch_shape(structure.pick(*_POSTS))
        thickness = structure.between(*_BASE_THICKNESSES, step=0.25)
        half_x, half_y = round(shape.d / 2) + _BASE_OVERHANG, round(shape.bf / 2) + _BASE_OVERHANG
        corners = rectangle(-half_x, -half_y, half_x, half_y)
        posts = []
        for x in self.xs:
            posts.append(_add_post(self, shape, x))
            plate = DraftPart.plate(thickness, corners, x * X - thickness * Z, x=X, z=Z, role="BASE")
            posts[-1].base_plate = structure.add(plate, on=posts[-1])
        _add_beam(self, posts, start=shape.d / 2, end=self.xs[1] - shape.d / 2)


def _add_post(building: Building, shape: InchShape, x: float) -> DraftPart:
    height = building.levels[0] + _ABOVE_BEAM
    post = DraftPart.bar(shape, (x - shape.d / 2) * X, x=Z, z=X, length=height, role="COLUMN")
    return building.structure.add(post)


def _add_beam(building: Building, posts: list[DraftPart], start: float, end: float) -> None:
    structure = building.structure
    shape = inch_shape(structure.pick(*_BEAMS))
    origin = start * X + (building.levels[0] - shape.d) * Z
    beam = structure.add(DraftPart.bar(shape, origin, x=X, z=Z, length=end - start, role="BEAM"))
    for post in posts:
        structure.weld(beam, post)
