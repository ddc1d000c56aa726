"""Inspects, draws, grades and labels assemblies, through the sandbox.

A build is given as `breps`: the BREP text of its one script, or of each of its lots.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from steelenv.cad.builds import BuildError, our_fault, submissions_fault
from steelenv.contract.labels import Label
from steelenv.contract.tasks import Files
from steelenv.families.assembly.contacts.verdict import ContactVerdict, Rules
from steelenv.families.assembly.keys import AssemblyKey
from steelenv.families.assembly.solids import FILES_BREP, OUR_CAPS, REFERENCE_BREP, cached_solids
from steelenv.families.assembly.tiers import FRAME
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, SandboxJob
from steelenv.sandbox.request import MB, Caps

if TYPE_CHECKING:
    from steelenv.families.assembly.programs import assemblies as program
else:
    program = Program("steelenv.families.assembly.programs.assemblies")

PROGRAM = program.__name__
PARTS_ON_A_PAGE = 20

_SOLIDS_IN_A_STEP = 50
_SECONDS_FOR_A_STEP = 15
"""A script gets so much more time for each step of solids, since it must load and place them all."""
_SECONDS_FOR_USERS_OWN = 255
"""The size of a user's assembly is not in its key, so its script gets five minutes in all."""

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class ReferenceFacts:
    """What the grader needs to know of the reference, beside its solids."""

    rules: Rules
    names: Sequence[str]
    file_indices: Sequence[int]
    """It says which placed file each solid came in."""


@dataclass(frozen=True, kw_only=True)
class InspectionFacts:
    """What it takes to inspect a build, beside the files' solids. It says nothing of where they go."""

    file_names: Sequence[str]
    touch: float
    most_solids: int
    has_many_files: bool
    """If it has, only those that the build may hold are measured."""


@dataclass(frozen=True, kw_only=True)
class Findings:
    text: str
    """An agent is told this of its build."""
    solids: int


def script_caps(key: AssemblyKey, seconds: int = Caps.seconds) -> Caps:
    """Return the caps of an agent's script, which may have to load hundreds of files."""
    if key.reference is None:
        seconds += _usual_size(key) // _SOLIDS_IN_A_STEP * _SECONDS_FOR_A_STEP
    else:
        seconds += _SECONDS_FOR_USERS_OWN
    return replace(OUR_CAPS, seconds=seconds, memory=4096 * MB, written=512 * MB, answer=512 * MB)


def _usual_size(key: AssemblyKey) -> int:
    """Return a level's round size, so that all its tasks have the same tools, which state their time."""
    if key.terms is None:
        return key.size
    return min((size for size in FRAME.sizes if size >= key.size), default=key.size)


def inspect(sandbox: Sandbox, key: AssemblyKey, breps: Sequence[bytes], output: str = "") -> Findings:
    """Return what is found in a build without the key. `output` is its script's, for any `BuildError`."""
    solids = cached_solids(key, sandbox)
    facts = InspectionFacts(
        file_names=sorted({placing.name for placing in solids.placed}),
        touch=key.rules.touch,
        most_solids=key.rules.most_solids(key.size),
        has_many_files=key.takes_lots,
    )
    job = SandboxJob.of(program.inspect, facts, breps)
    try:
        with submissions_fault("the inspection"):
            return sandbox.call(job, Findings, solids.mount(FILES_BREP), script_caps(key)).value
    except BuildError as error:
        raise BuildError(f"the result cannot be inspected: {error}", output) from None


def draw_build(
    sandbox: Sandbox, key: AssemblyKey, breps: Sequence[bytes], view: str, around: list[float] | None
) -> bytes:
    with submissions_fault("the drawing"):
        return sandbox.call(
            SandboxJob.of(program.draw_build, breps, view, around), bytes, caps=script_caps(key)
        ).value


def draw_file(sandbox: Sandbox, name: str, path: Path, view: str) -> bytes:
    return _call(sandbox, SandboxJob.of(program.draw_file, name, view), bytes, {name: path})


def count_parts_pages(sandbox: Sandbox, key: AssemblyKey) -> int:
    return math.ceil(len(cached_solids(key, sandbox).files) / PARTS_ON_A_PAGE)


def draw_parts_page(sandbox: Sandbox, key: AssemblyKey, page: int) -> bytes:
    """Return a page of the parts sheet, counted from 1."""
    solids = cached_solids(key, sandbox)
    first = (page - 1) * PARTS_ON_A_PAGE
    shown = dict(list(solids.files.items())[first : first + PARTS_ON_A_PAGE])
    copies = Counter(f"{placing.name}.step" for placing in solids.placed)
    quantities = {name: copies[name] for name in shown}
    last = count_parts_pages(sandbox, key)
    title = f"Parts sheet, page {page} of {last}. Each as it lies, to its own scale."
    return _call(sandbox, SandboxJob.of(program.draw_parts, quantities, title), bytes, shown)


def draw_reference(sandbox: Sandbox, key: AssemblyKey) -> bytes:
    mounts = cached_solids(key, sandbox).mount(REFERENCE_BREP)
    return _call(sandbox, SandboxJob.of(program.draw_reference), bytes, mounts)


def grade(sandbox: Sandbox, key: AssemblyKey, breps: Sequence[bytes]) -> ContactVerdict:
    facts, mounts = _reference(sandbox, key)
    return _call(sandbox, SandboxJob.of(program.grade_build, facts, breps), ContactVerdict, mounts)


def label(sandbox: Sandbox, key: AssemblyKey, breps: Sequence[bytes]) -> Label:
    facts, mounts = _reference(sandbox, key)
    return _call(sandbox, SandboxJob.of(program.label_build, facts, breps), Label, mounts)


def draw_overlays(sandbox: Sandbox, key: AssemblyKey, breps: Sequence[bytes]) -> Files:
    facts, mounts = _reference(sandbox, key)
    return _call(sandbox, SandboxJob.of(program.draw_overlays, facts, breps), dict[str, bytes], mounts)


def _reference(sandbox: Sandbox, key: AssemblyKey) -> tuple[ReferenceFacts, Mapping[str, Path]]:
    """Return the facts of the reference, and the mount of its solids."""
    cached = cached_solids(key, sandbox)
    solids = key.solids()
    if key.reference is not None:
        names = [placing.name for placing in cached.placed]
    elif len(solids) > len(key.placed):
        names = [f"{solid.mark} of {key.placed[solid.file_index].name}" for solid in solids]
    else:
        names = [solid.mark for solid in solids]
    facts = ReferenceFacts(rules=key.rules, names=names, file_indices=[solid.file_index for solid in solids])
    return facts, cached.mount(REFERENCE_BREP)


def _call(sandbox: Sandbox, job: SandboxJob[R], returns: type[R], mounts: Mapping[str, Path]) -> R:
    """Run a job on our own solids, or on ones that have passed inspection, so any error is our fault."""
    with our_fault("the grader"):
        return sandbox.call(job, returns, mounts, OUR_CAPS).value
