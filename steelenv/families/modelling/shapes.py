"""The `lookup_shape` tool."""

from collections.abc import Iterable, Sequence
from functools import partial

from steelenv.contract.scripts import Call
from steelenv.contract.tasks import Files
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import printable
from steelenv.steel.catalogue import UnknownShapeError, is_same_name, lookup_shape
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section

SECTIONS = "sections.txt"
"""An agent with a shell gets this file in place of the tool."""

_DESIGNATION = {"type": "string", "description": "Such as W12X26, L4X4X3/8, HSS6X4X1/4 or HEB200"}


def shape_tool(own_sections: Sequence[Section] = ()) -> Tool:
    """Return the tool. A user's job is cut to its own sections, so those come before the catalogue's."""
    return Tool(
        name="lookup_shape",
        description="Get the dimensions of a rolled section, in millimetres.",
        run=partial(_look_up, own_sections),
        properties={"designation": _DESIGNATION},
        required=("designation",),
        only_looks=True,
    )


def section_lookups(pieces: Iterable[Piece]) -> list[Call]:
    """Return a call of the tool for each rolled section among the pieces."""
    names = dict.fromkeys(piece.section.name for piece in pieces if piece.kind is not Kind.PLATE)
    return [("lookup_shape", {"designation": name}) for name in names]


def sections_file(sections: Iterable[Section]) -> Files:
    """Return a file of the rolled sections' sizes, if there are any. The first of each name stands."""
    by_name: dict[str, Section] = {}
    for section in sections:
        if section.kind is not Kind.PLATE:
            by_name.setdefault(section.name, section)
    if not by_name:
        return {}
    return {SECTIONS: "\n".join(f"{sizes_of(by_name[name])}\n" for name in sorted(by_name)).encode()}


def sizes_of(section: Section) -> str:
    """Return a rolled section's sizes as the agent is told them."""
    lines = [f"{printable(section.name)} ({section.kind}), in mm:"]
    for name, size in _named_sizes(section).items():
        if size:
            lines.append(f"{name}: {round(size, 4):.10g}")
    return "\n".join(lines)


def _look_up(own_sections: Sequence[Section], designation: str) -> Reply:
    for section in own_sections:
        if section.kind is not Kind.PLATE and is_same_name(section.name, designation):
            return Reply(sizes_of(section))
    try:
        return Reply(sizes_of(lookup_shape(designation)))
    except UnknownShapeError as error:
        return Reply(f"In this catalogue {error}.", is_error=True)


def _named_sizes(section: Section) -> dict[str, float]:
    depth, width = section.depth, section.width
    web, flange = section.web_thickness, section.flange_thickness
    if section.kind is Kind.PIPE:
        return {"outside diameter": depth, "wall thickness": web}
    if section.kind is Kind.ROD:
        return {"diameter": depth}
    if section.kind is Kind.ANGLE:
        if depth < width:  # The order of its legs would give its hand away.
            depth, width, web, flange = width, depth, flange, web
        sizes = {"long leg": depth, "short leg": width, "thickness": web}
    elif section.kind is Kind.TUBE:
        sizes = {"depth": depth, "width": width, "wall thickness": web}
    else:
        web_name = "stem thickness" if section.kind is Kind.TEE else "web thickness"
        sizes = {"depth": depth, "flange width": width, web_name: web, "flange thickness": flange}
    if section.kind in (Kind.ANGLE, Kind.TUBE) and flange != web:
        sizes["other thickness"] = flange
    sizes["outer corner radius" if section.kind is Kind.TUBE else "root radius"] = section.radius
    return sizes
