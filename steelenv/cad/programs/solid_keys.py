"""Recognises the solids of a user's STEP and IFC files, and makes the files of an IFC model's assembly."""

from collections.abc import Sequence
from dataclasses import replace

from steelenv.cad.programs.kernel import cq  # isort: split

from steelenv.cad.programs.breps import load_brep, refusing_odd_solids
from steelenv.cad.programs.instructions import draw_instructions
from steelenv.cad.programs.recognition.proof import recognise
from steelenv.cad.programs.results import AssemblySolids, Member, Recognition
from steelenv.cad.programs.step_files import solids_of_step, step_text
from steelenv.errors import InputError
from steelenv.nc1.writer import format_nc1
from steelenv.sandbox.jobs import RefusedError
from steelenv.steel.piece import Piece


def recognise_step(name: str) -> Recognition:
    """Return the key of a STEP file's solid. A file that the kernel cannot read is refused."""
    try:
        solids = solids_of_step(name)
    except InputError as error:
        raise RefusedError(str(error)) from None
    if len(solids) != 1:
        raise RefusedError(f"it is damaged: it lists one solid, and the kernel finds {len(solids)}")
    with refusing_odd_solids():
        try:
            return Recognition(nc1=format_nc1(recognise(cq.Shape.cast(solids[0]))))
        except InputError as error:
            return Recognition(fault=str(error))


def recognise_members(members: Sequence[Member]) -> list[Recognition]:
    """Return the key of each of some members that may be alike. Those that pass one key share its text."""
    keys: list[Piece] = []
    recognitions = []
    for member in members:
        solid = load_brep(member.brep)
        with refusing_odd_solids():
            try:
                key = recognise(solid, member.profile, earlier=keys)
            except InputError as error:
                recognitions.append(Recognition(fault=str(error)))
                continue
        if key not in keys:
            keys.append(key)
        recognitions.append(Recognition(nc1=format_nc1(replace(key, grade=member.grade))))
    return recognitions


def assembly_files(assembly: AssemblySolids) -> tuple[bytes, bytes]:
    """Return an assembly as a STEP file, and its instructions as a PDF. Its least corner is the origin."""
    solids = [load_brep(brep) for brep in assembly.breps]
    with refusing_odd_solids():
        box = cq.Compound.makeCompound(solids).BoundingBox()
        solids = [solid.translate(cq.Vector(-box.xmin, -box.ymin, -box.zmin)) for solid in solids]
        step = step_text(cq.Compound.makeCompound([each for solid in solids for each in solid.Solids()]))
        return step, draw_instructions(assembly.mark, assembly.marks, solids)
