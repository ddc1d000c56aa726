"""Builds the steel members of an IFC model, in millimetres and where the model places them."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from steelenv.cad.programs.kernel import cq  # isort: split

import ifcopenshell
import ifcopenshell.geom
from ifcopenshell.util.element import get_decomposition
from ifcopenshell.util.unit import calculate_unit_scale
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing

from steelenv.cad.programs.build import brep_of
from steelenv.cad.programs.ifc.bolt_holes import Bolts
from steelenv.cad.programs.ifc.labels import grade_of, is_steel, mark_of, profile_of
from steelenv.cad.programs.results import AssemblySolids, Member, ModelSolids
from steelenv.errors import InputError, printable
from steelenv.sandbox.jobs import RefusedError

_MEMBER_TYPES = ("IfcBeam", "IfcColumn", "IfcMember", "IfcPlate", "IfcDiscreteAccessory")
_NO_BODY = ("Annotation", "Axis", "Box", "FootPrint")
_USER_OF_A_LOST_ENTITY = re.compile(r"reference #\d+ used by instance #(\d+)")
_SHAPELESS_TYPES = (
    "IfcPresentationLayerAssignment",
    "IfcPropertyDefinition",
    "IfcRelAssigns",
    "IfcRelContainedInSpatialStructure",
    "IfcStyledItem",
    "IfcTypeObject",
)
"""An entity that only these refer to has no bearing on any shape, and exporters do lose some."""
_SLOPES = ("FlangeSlope", "LegSlope", "WebSlope")
_SEAM = 0.001
"""Facets whose edges are this many millimetres apart are joined."""
_LONGEST_QUOTE = 150


def read_model(name: str, known_marks: Collection[str], most_members: int) -> ModelSolids:
    """Return a model's members and assemblies. If any marks are known, only members with others are given."""
    model = _open(name)
    try:
        return _solids_of(model, known_marks, most_members)
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        # IfcOpenShell checks no entity against its schema, so a damaged one fails wherever it is first used.
        raise RefusedError(f"it is damaged: {_quoted(error)}") from None


def _open(name: str) -> Any:
    ifcopenshell.get_log()
    try:
        model: Any = ifcopenshell.open(name)
    except (ifcopenshell.Error, OSError, RuntimeError) as error:
        raise RefusedError(f"IfcOpenShell cannot read it: {_quoted(_logged_error() or error)}") from None
    # It reads on past a lost entity, which may have been a cut or a hole.
    for error_line in _logged_errors():
        user = _USER_OF_A_LOST_ENTITY.search(error_line)
        if not user or not any(map(model.by_id(int(user[1])).is_a, _SHAPELESS_TYPES)):
            raise RefusedError(f"it is damaged: {_quoted(error_line)}")
    return model


def _solids_of(model: Any, known_marks: Collection[str], most_members: int) -> ModelSolids:
    entities = [each for kind in _MEMBER_TYPES for each in model.by_type(kind) if _has_body(each)]
    if len(entities) > most_members:
        raise RefusedError(
            f"it has {len(entities):,} members, and the limit is {most_members:,}; export it in parts"
        )
    entities = sorted(filter(is_steel, entities), key=lambda entity: entity.id())
    if not entities:
        raise RefusedError("it has no steel beam, column, member or plate that has a shape")
    marks = {entity.id(): mark_of(entity) for entity in entities}
    builder = _Builder(model)
    assemblies = list(_assemblies(model, marks, builder))

    wanted = entities
    if known_marks:
        # A member with no mark may be any NC1 file's piece.
        wanted = [
            each for each in entities if (mark := marks[each.id()]) and mark.casefold() not in known_marks
        ]
    builder.make_flanges_parallel(wanted)
    members = [_member(model, entity, marks[entity.id()], builder) for entity in wanted]
    return ModelSolids(members=members, assemblies=assemblies, passed_over=len(entities) - len(wanted))


class _Builder:
    """A builder makes each member's solid once, with its holes."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._millimetres = 1000 * calculate_unit_scale(model)
        self._settings = ifcopenshell.geom.settings()
        self._settings.set("iterator-output", ifcopenshell.ifcopenshell_wrapper.SERIALIZED)
        self._settings.set("use-world-coords", True)
        self._settings.set("convert-back-units", True)
        self._solids: dict[int, cq.Shape] = {}
        self.bolts = Bolts(
            [part for bolt in model.by_type("IfcMechanicalFastener") for part in self._parts(bolt)]
        )

    def solid(self, entity: Any) -> cq.Shape:
        """Return a member's solid, or raise `InputError`."""
        if entity.id() not in self._solids:
            solids = [_as_solid(item) for item in _items(self._shape(entity))]
            if not solids:
                raise InputError("its shape has no faces")
            whole = solids[0].fuse(*solids[1:]).clean() if solids[1:] else solids[0]
            self._solids[entity.id()] = self.bolts.drill(whole)
        return self._solids[entity.id()]

    def make_flanges_parallel(self, entities: list[Any]) -> None:
        """Take the slope from the members' profiles. Each then has its mean thickness, as in an NC1 file."""
        sloped = []
        for entity in entities:
            for each in self._model.traverse(entity.Representation):
                if each.is_a("IfcParameterizedProfileDef"):
                    for slope in (name for name in _SLOPES if getattr(each, name, None)):
                        sloped.append((each, slope))
                        self._solids.pop(entity.id(), None)
        for profile, slope in sloped:
            setattr(profile, slope, None)

    def _parts(self, bolt: Any) -> list[cq.Shape]:
        if not _has_body(bolt):
            return []
        try:
            return _items(self._shape(bolt))
        except InputError as error:
            # Without it, some member might lack a hole.
            raise RefusedError(f"the bolt #{bolt.id()} is damaged: {error}") from None

    def _shape(self, entity: Any) -> cq.Shape:
        try:
            built: Any = ifcopenshell.geom.create_shape(self._settings, entity)
        except RuntimeError as error:
            raise InputError(f"IfcOpenShell cannot build it: {_quoted(_logged_error() or error)}") from None
        # It leaves out a cut that fails, and only logs that.
        if error_line := _logged_error():
            raise InputError(f"IfcOpenShell cannot build all of it: {_quoted(error_line)}")
        shape = cq.Shape.importBrep(io.BytesIO(built.geometry.brep_data.encode()))
        return shape if self._millimetres == 1 else shape.scale(self._millimetres)


def _has_body(entity: Any) -> bool:
    """Return whether an entity has a shape in space, and not only an axis or an outline on a plan."""
    shapes = entity.Representation.Representations if entity.Representation else ()
    return any(shape.RepresentationIdentifier not in _NO_BODY for shape in shapes)


def _items(shape: cq.Shape) -> list[cq.Shape]:
    """Return the items of a shape, which IfcOpenShell nests. Each is a solid, a shell, or loose faces."""
    items, unopened = [], [shape]
    while unopened:
        each = unopened.pop()
        is_nest = each.ShapeType() == "Compound" and any(child.ShapeType() != "Face" for child in each)
        if is_nest:
            unopened.extend(each)
        elif each.Faces():
            items.append(each)
    return items


def _as_solid(item: cq.Shape) -> cq.Shape:
    """Return an item as a solid. One that was exported in facets is sewn, and its flat faces are merged."""
    if item.ShapeType() == "Solid":
        return item
    sewing = BRepBuilderAPI_Sewing(_SEAM)
    sewing.Add(item.wrapped)
    sewing.Perform()
    shells = cq.Shape.cast(sewing.SewedShape()).Shells()
    if len(shells) != 1 or sewing.NbFreeEdges():
        raise InputError("its faces do not close to make one solid")
    return cq.Solid.makeSolid(shells[0]).clean()


def _member(model: Any, entity: Any, mark: str, builder: _Builder) -> Member:
    member = Member(number=entity.id(), mark=mark, profile=profile_of(model, entity), grade=grade_of(entity))
    try:
        solid = builder.solid(entity)
        warning = builder.bolts.check(solid)
    except InputError as error:
        return replace(member, fault=str(error))
    return replace(
        member, warning=warning, brep=brep_of(solid), size=f"{solid.Volume():.4g} {solid.Area():.4g}"
    )


def _assemblies(model: Any, marks: dict[int, str], builder: _Builder) -> Iterator[AssemblySolids]:
    """Yield the first assembly of each mark that has two members or more."""
    seen = set()
    for assembly in sorted(model.by_type("IfcElementAssembly"), key=lambda entity: entity.id()):
        mark = mark_of(assembly) or f"a{assembly.id()}"
        numbers = sorted(each.id() for each in get_decomposition(assembly) if each.id() in marks)
        if mark in seen or len(numbers) < 2:
            continue
        seen.add(mark)
        names = [marks[number] or f"m{number}" for number in numbers]
        breps, fault = [], ""
        for name, number in zip(names, numbers, strict=True):
            try:
                breps.append(brep_of(builder.solid(model.by_id(number))))
            except InputError as error:
                fault = f"its member {name}, #{number}: {error}"
        yield AssemblySolids(mark=mark, marks=names, breps=[] if fault else breps, fault=fault)


def _logged_errors() -> list[str]:
    """Return the errors that IfcOpenShell has logged since the last call, without their times and codes."""
    lines = [line for line in ifcopenshell.get_log().splitlines() if line.lower().startswith("[error]")]
    return [line.rpartition("] ")[2] for line in lines]


def _logged_error() -> str:
    return next(iter(_logged_errors()), "")


def _quoted(cause: object) -> str:
    return printable(str(cause).strip()[:_LONGEST_QUOTE])
