"""The `lookup_shape` tool."""

from steelenv.runner.family import Reply, Tool
from steelenv.steel.catalogue import UnknownShapeError, lookup_shape
from steelenv.steel.section import Kind

_FLANGED = ("depth", "flange width", "web thickness", "flange thickness", "root radius")
_NAMES = {
    Kind.BEAM: _FLANGED,
    Kind.CHANNEL: _FLANGED,
    Kind.TEE: ("depth", "flange width", "stem thickness", "flange thickness", "root radius"),
    Kind.ANGLE: ("long leg", "short leg", "thickness", "", "root radius"),
    Kind.TUBE: ("depth", "width", "wall thickness", "", "outer corner radius"),
}


def _look_up(designation: str) -> Reply:
    try:
        section = lookup_shape(designation)
    except UnknownShapeError as error:
        return Reply(f"In this catalogue {error}.", is_error=True)
    sizes = (section.depth, section.width, section.web_thickness, section.flange_thickness, section.radius)
    named = zip(_NAMES[section.kind], sizes, strict=True)
    lines = (f"{name}: {round(size, 4):.10g}" for name, size in named if name and size)
    return Reply("\n".join([f"{section.name} ({section.kind}), in mm:", *lines]))


SHAPE_TOOL = Tool(
    "lookup_shape",
    "Get the dimensions of a rolled section, in millimetres.",
    _look_up,
    {"designation": {"type": "string", "description": "Such as W12X26, L4X4X3/8, HSS6X4X1/4 or HEB200"}},
    required=("designation",),
)
