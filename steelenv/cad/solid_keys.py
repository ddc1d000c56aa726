"""Makes keys of a user's STEP solids and IFC members, through the sandbox. That is slow, so each is cached.

A file's entry in the cache is named by the hash of its content and of our code. A refusal is cached too.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_json

from steelenv.cad.programs.results import AssemblySolids, Member, ModelSolids, Recognition
from steelenv.errors import InputError, UnsupportedFileError, printable
from steelenv.jobs.cache import cache_folder, cached_file, cached_files, checksum, code_digest
from steelenv.jobs.intake.exchange_files import MOST_MEMBERS, count_solids
from steelenv.jobs.intake.ledger import IFC_SUFFIXES, STEP_SUFFIXES, JobFile, progress
from steelenv.jobs.intake.marks import safe_name
from steelenv.jobs.intake.other_keys import piece_of_step
from steelenv.jobs.intake.other_kinds import describe_other_kind
from steelenv.jobs.solids import Model, ModelAssembly, ModelPiece
from steelenv.nc1.reader import parse_nc1
from steelenv.nc1.writer import format_nc1
from steelenv.sandbox.client import cores, shared_sandbox
from steelenv.sandbox.jobs import Program, RefusedError, SandboxJob, StoppedError
from steelenv.sandbox.request import MB, Caps
from steelenv.versions import versions_of

if TYPE_CHECKING:
    from steelenv.cad.programs import solid_keys as program
    from steelenv.cad.programs.ifc import members as ifc_program
else:
    program = Program("steelenv.cad.programs.solid_keys")
    ifc_program = Program("steelenv.cad.programs.ifc.members")

PIECE_CAPS = Caps(seconds=60)
MODEL_CAPS = Caps(seconds=1800, memory=8192 * MB, written=1024 * MB, answer=1024 * MB)
"""These are enough to build the most members that a model may have."""
_SECONDS_FOR_A_COPY = 2
"""A member that is like another only has to be graded."""
_LIBRARIES = ("cadquery", "cadquery-ocp", "efficalc", "ifcopenshell", "steel-sections")
_HASH_LENGTH = 24
_INDEX = "index.json"

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class _Entry:
    """An entry is what the cache keeps of one file. That of a STEP file has one piece."""

    refusal: str = ""
    pieces: list[ModelPiece] = field(default_factory=list)
    assemblies: dict[str, str] = field(default_factory=dict)
    """It has each assembly's mark, with its fault if it has one."""
    passed_over: int = 0


class SandboxedReader:
    """This is the `SolidReader` of a user's job. It starts no sandbox for a file that is in the cache."""

    def __init__(self, isolation: str) -> None:
        self._isolation = isolation

    def read_step(self, path: Path) -> str:
        (piece,) = _cached_entry(_folder_for(path), lambda: self._step_files(path)).pieces
        if piece.fault:
            raise UnsupportedFileError(piece.fault)
        return piece.nc1

    def read_ifc(self, path: Path, known_marks: Collection[str]) -> Model:
        if find_spec("ifcopenshell") is None:
            raise UnsupportedFileError(
                "reading IFC needs IfcOpenShell; install steelenv with its `ifc` extra"
            )
        folder = _folder_for(path, known_marks)
        read_entry = partial(_cached_entry, folder, lambda: self._model_files(path, known_marks))
        entry = read_entry()
        assemblies = []
        for number, (mark, fault) in enumerate(entry.assemblies.items()):
            solids = folder / f"assembly-{number}.json"
            make = partial(self._assembly_files, solids, read_entry, f"{path.name}: the assembly {mark}")
            assemblies.append(
                ModelAssembly(
                    mark=mark,
                    fault=fault,
                    step=solids.with_suffix(".step"),
                    drawing=solids.with_suffix(".pdf"),
                    make_files=partial(cached_files, solids.with_suffix(".sha256"), make),
                )
            )
        return Model(pieces=entry.pieces, assemblies=assemblies, passed_over=entry.passed_over)

    def _step_files(self, path: Path) -> dict[str, bytes]:
        name = "piece.step"
        found = self._call(SandboxJob.of(program.recognise_step, name), Recognition, PIECE_CAPS, {name: path})
        entry = _Entry(pieces=[ModelPiece(name="", nc1=found.nc1, fault=found.fault)])
        return {_INDEX: to_json(entry)}

    def _model_files(self, path: Path, known_marks: Collection[str]) -> dict[str, bytes]:
        name = "model.ifc"
        job = SandboxJob.of(ifc_program.read_model, name, frozenset(known_marks), MOST_MEMBERS)
        model = self._call(job, ModelSolids, MODEL_CAPS, {name: path})
        marks = _distinct([safe_name(each.mark) or "assembly" for each in model.assemblies])
        entry = _Entry(
            pieces=self._pieces(model.members),
            assemblies={mark: each.fault for mark, each in zip(marks, model.assemblies, strict=True)},
            passed_over=model.passed_over,
        )
        files = {
            f"assembly-{number}.json": to_json(each, bytes_mode="base64")
            for number, each in enumerate(model.assemblies)
        }
        return files | {_INDEX: to_json(entry)}

    def _pieces(self, members: Sequence[Member]) -> list[ModelPiece]:
        """Return a piece for each set of members that have one mark, and pass one key or have one fault."""
        groups = defaultdict(list)
        for member in members:
            groups[replace(member, number=0, brep=b"")].append(member)
        alike = defaultdict(list)
        pool = ThreadPoolExecutor(cores())
        try:
            futures = [(group, pool.submit(self._recognise, group)) for group in groups.values()]
            for group, future in progress(futures, "pieces"):
                for member, found in zip(group, future.result(), strict=True):
                    alike[member.mark, found].append(member)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

        marks = [mark or f"m{copies[0].number}" for (mark, _), copies in alike.items()]
        names = _distinct([safe_name(mark) or "member" for mark in marks])
        pieces = []
        for name, mark, ((_, found), copies) in zip(names, marks, alike.items(), strict=True):
            if found.fault:
                pieces.append(ModelPiece(name=name, fault=f"#{copies[0].number}: {found.fault}"))
            else:
                key = replace(parse_nc1(found.nc1.encode()), mark=mark, quantity=len(copies))
                pieces.append(ModelPiece(name=name, nc1=format_nc1(key), warning=copies[0].warning))
        return pieces

    def _recognise(self, members: list[Member]) -> list[Recognition]:
        """Recognise members that are alike in all that the model says of them, and in size."""
        fault = members[0].fault
        if not fault:
            caps = replace(PIECE_CAPS, seconds=PIECE_CAPS.seconds + _SECONDS_FOR_A_COPY * len(members))
            try:
                return self._call(SandboxJob.of(program.recognise_members, members), list[Recognition], caps)
            except InputError as error:
                fault = str(error)
        return [Recognition(fault=fault)] * len(members)

    def _assembly_files(self, solids: Path, restore: Callable[[], object], subject: str) -> dict[str, bytes]:
        restore()
        assembly = _read(AssemblySolids, solids)
        try:
            step, pdf = self._call(
                SandboxJob.of(program.assembly_files, assembly), tuple[bytes, bytes], MODEL_CAPS
            )
        except InputError as error:
            raise InputError(printable(f"{subject}: {error}")) from None
        return {solids.with_suffix(".step").name: step, solids.with_suffix(".pdf").name: pdf}

    def _call(
        self, job: SandboxJob[R], returns: type[R], caps: Caps, mounts: Mapping[str, Path] | None = None
    ) -> R:
        """Run a job on a user's file, which is to blame if the job fails."""
        try:
            return shared_sandbox(self._isolation).call(job, returns, mounts, caps).value
        except RefusedError as error:
            raise InputError(str(error)) from None
        except StoppedError as error:
            raise InputError(f"the reader {error}") from None


def key_file(path: Path, reader: SandboxedReader) -> Path:
    """Return the NC1 file that stands for a STEP file of one piece. Any other key is returned as it is."""
    # Unlike `Path.is_file`, this does not raise for a name that is too long.
    if not os.path.isfile(path):  # noqa: PTH113
        return path
    if path.suffix.lower() in IFC_SUFFIXES:
        advice = (
            f"give it as --project, and as KEY one of the ids that `steelenv tasks --project {path}` lists"
        )
        raise InputError(printable(f"{path}: an IFC model holds many keys; {advice}"))
    if description := describe_other_kind(path):
        raise InputError(printable(f"{path}: {description}"))
    if path.suffix.lower() not in STEP_SUFFIXES or not _holds_one_solid(path):
        return path
    piece = piece_of_step(JobFile(PurePosixPath(path.name), path, display_name=str(path)), reader)
    return cached_file(_folder_for(path) / f"key-of-{piece.mark}.nc1", format_nc1(piece).encode)


def _holds_one_solid(step: Path) -> bool:
    try:
        return count_solids(step) == 1
    except InputError:
        return False  # it is taken for an assembly, and refused as one


def _folder_for(path: Path, known_marks: Collection[str] = ()) -> Path:
    code = [code_digest(name) for name in (__name__, program.__name__, ifc_program.__name__)]
    subject = json.dumps([checksum(path), sorted(known_marks), code, versions_of(*_LIBRARIES)])
    return cache_folder("keys", hashlib.sha256(subject.encode()).hexdigest()[:_HASH_LENGTH])


def _cached_entry(folder: Path, make: Callable[[], dict[str, bytes]]) -> _Entry:
    """Return a file's entry in the cache, once that is whole, or raise the refusal that it holds."""

    def make_or_refuse() -> dict[str, bytes]:
        try:
            return make()
        except InputError as error:
            return {_INDEX: to_json(_Entry(refusal=str(error)))}

    cached_files(folder / "index.sha256", make_or_refuse)
    entry = _read(_Entry, folder / _INDEX)
    if entry.refusal:
        raise InputError(entry.refusal)
    return entry


def _read(kind: type[R], path: Path) -> R:
    record: R = _adapter(cast(Any, kind)).validate_json(b"[" + path.read_bytes() + b"]")[0]
    return record


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Return the reader of a list of records. Pydantic takes no settings for a bare dataclass."""
    return TypeAdapter(list[kind], config=ConfigDict(val_json_bytes="base64"))


def _distinct(names: Sequence[str]) -> list[str]:
    """Return the names, with a count after each one that has come before."""
    counts: dict[str, int] = defaultdict(int)
    distinct = []
    for name in names:
        counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name}~{counts[name]}")
    return distinct
