"""Finds what an IFC model calls a member or an assembly. Each exporter keeps that in a place of its own."""

import re
from typing import Any

from ifcopenshell.util.element import get_materials, get_psets, get_type

from steelenv.errors import printable

_PIECE_MARKS = ("partmark", "piecemark", "partposition", "partpos", "partpositionnumber", "position", "mark")
_ASSEMBLY_MARKS = ("assemblymark", "assemblycastunitmark", "assemblypos", "shippingmark", "position", "mark")
"""These are the names of properties, in lower case and with letters alone, in order of preference."""
_NO_MARK = re.compile(r"ID[0-9a-f-]{32,}|.*\(\?\)", re.IGNORECASE)
"""Tekla gives a piece its own identifier as a tag, and a question mark until it is numbered."""
_NOT_STEEL = re.compile(r"concrete|b[eé]ton|timber|wood|holz|glulam|glass|masonry|grout", re.IGNORECASE)
_LONGEST_LABEL = 60


def mark_of(entity: Any) -> str:
    """Return the mark of a member or an assembly, or nothing if it has none."""
    properties = {
        re.sub("[^a-z]", "", name.lower()): value
        for values in get_psets(entity, psets_only=True).values()
        for name, value in values.items()
        if isinstance(value, str | int) and value != ""
    }
    names = _ASSEMBLY_MARKS if entity.is_a("IfcElementAssembly") else _PIECE_MARKS
    candidates = [properties.get(name) for name in names]
    if entity.Tag and _NO_MARK.fullmatch(entity.Tag):
        candidates.append(properties.get("reference"))  # other exporters put the section's name there
    # Revit's tag is the element's identifier, with which it also ends the name.
    if not (entity.Name or "").endswith(f":{entity.Tag}"):
        candidates.append(entity.Tag)
    marks = [_as_label(each) for each in candidates if each is not None]
    return next((mark for mark in marks if mark and not _NO_MARK.fullmatch(mark)), "")


def profile_of(model: Any, member: Any) -> str:
    """Return the name that the model gives a member's cross-section, or nothing."""
    profiles = [each for each in model.traverse(member.Representation) if each.is_a("IfcProfileDef")]
    names = {profile.ProfileName for profile in profiles if profile.ProfileName}
    return _as_label(names.pop()) if len(names) == 1 else ""


def grade_of(member: Any) -> str:
    """Return a member's material, without the class that Tekla puts before it, as in STEEL/S235JR."""
    return _as_label(_material(member).rpartition("/")[2])


def is_steel(member: Any) -> bool:
    """Return whether a member may be steel, which it is unless its material says otherwise."""
    return not _NOT_STEEL.search(_material(member))


def _material(member: Any) -> str:
    materials = get_materials(member) or ((kind := get_type(member)) and get_materials(kind))
    return str(materials[0].Name or "") if materials else ""


def _as_label(value: object) -> str:
    """Return text that is fit for an NC1 header, in which two stars start a comment."""
    return re.sub(r"\*+", "*", printable(str(value).strip()))[:_LONGEST_LABEL]
