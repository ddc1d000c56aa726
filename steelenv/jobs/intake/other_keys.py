"""Takes keys from a job's STEP and IFC files, for the pieces that have no NC1 file."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from steelenv.errors import InputError, UnsupportedFileError, printable
from steelenv.jobs.intake.exchange_files import check_ifc, check_piece
from steelenv.jobs.intake.ledger import JobFile, Ledger
from steelenv.jobs.intake.marks import safe_name
from steelenv.jobs.intake.revisions import bare_stem, current_files
from steelenv.jobs.solids import Model, ModelAssembly, SolidReader
from steelenv.nc1.reader import parse_nc1
from steelenv.sandbox.client import cores
from steelenv.sandbox.isolation import ConfinementError
from steelenv.steel.piece import Piece

_MEMBER_SUFFIX = ".member"
"""A member is listed as a file within its model. The suffix keeps a dot in its mark from being one."""

T = TypeVar("T")


@dataclass
class OtherKeys:
    """This holds what a job's STEP solids and IFC models give."""

    files: list[JobFile] = field(default_factory=list)
    """It has each STEP solid and each member, even those that are refused."""
    pieces: dict[JobFile, Piece] = field(default_factory=dict)
    assemblies: dict[JobFile, list[ModelAssembly]] = field(default_factory=dict)


def marks_of_nc1(files: Sequence[JobFile], pieces: Mapping[JobFile, Piece]) -> set[str]:
    """Return, in lower case, the names of a job's NC1 files and the marks in them."""
    names = [*map(bare_stem, files), *(pieces[file].mark for file in files if file in pieces)]
    return {name.casefold() for name in names if name}


def is_named_for(file: JobFile, marks: Collection[str]) -> bool:
    """Return whether a file's name is one of these marks, or has one among its words."""
    stem = bare_stem(file).casefold()
    return any(word in marks for word in (stem, *re.split(r"[\s_.-]+", stem)))


def piece_of_step(file: JobFile, reader: SolidReader) -> Piece:
    """Return the key of a STEP file of one solid. The file's name is its mark."""
    with naming(file):
        check_piece(file.path)
        return replace(parse_nc1(reader.read_step(file.path).encode()), mark=safe_name(bare_stem(file)))


def model_of_ifc(file: JobFile, reader: SolidReader, known_marks: Collection[str]) -> Model:
    with naming(file):
        check_ifc(file.path)
        return reader.read_ifc(file.path, known_marks)


@contextmanager
def naming(file: JobFile) -> Iterator[None]:
    """Put the file's name before the cause of any `InputError`."""
    try:
        yield
    except InputError as error:
        kind = UnsupportedFileError if isinstance(error, UnsupportedFileError) else InputError
        raise kind(str(file.error(error))) from None


def read_other_keys(
    steps: Sequence[JobFile],
    ifcs: Sequence[JobFile],
    known_marks: Collection[str],
    reader: SolidReader,
    ledger: Ledger,
) -> OtherKeys:
    """Read STEP files of one solid, and IFC models. A bad one is refused, and never stops the rest."""
    keys = OtherKeys(files=list(steps))
    keys.pieces |= _read_side_by_side(steps, lambda file: piece_of_step(file, reader), "STEP files", ledger)
    models = _read_side_by_side(
        _current_models(ifcs, ledger), lambda file: model_of_ifc(file, reader, known_marks), "models", ledger
    )
    for file, model in models.items():
        _add_model(keys, file, model, ledger)
    return keys


def _read_side_by_side(
    files: Sequence[JobFile], read: Callable[[JobFile], T], unit: str, ledger: Ledger
) -> dict[JobFile, T]:
    def result_of(file: JobFile) -> T:
        try:
            return futures[file].result()
        except ConfinementError as error:
            # Not every command can choose a sandbox, but they all share the cache.
            advice = (
                f"run `steelenv check --sandbox={error.weaker[0]}` on the job once" if error.weaker else ""
            )
            cause = f"it is read in the sandbox, and {error.cause.rstrip('.')}; {advice}"
            raise UnsupportedFileError(str(file.error(cause))) from None

    pool = ThreadPoolExecutor(cores())
    try:
        futures: dict[JobFile, Future[T]] = {file: pool.submit(read, file) for file in files}
        return ledger.read_each(files, result_of, unit)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _current_models(ifcs: Sequence[JobFile], ledger: Ledger) -> list[JobFile]:
    """Return the models without their older revisions, whose members may since have been taken out."""
    kept = []
    for file in ifcs:
        current = current_files([other for other in ifcs if bare_stem(other) == bare_stem(file)])
        if file in current:
            kept.append(file)
        else:
            ledger.note(file, f"left out for {current[0]}, the current revision of the model")
    return kept


def _add_model(keys: OtherKeys, file: JobFile, model: Model, ledger: Ledger) -> None:
    for piece in model.pieces:
        member = _member_file(file, piece.name)
        keys.files.append(member)
        if piece.fault:
            ledger.refuse(member, UnsupportedFileError(str(member.error(piece.fault))))
            continue
        keys.pieces[member] = parse_nc1(piece.nc1.encode())
        if piece.warning:
            ledger.clashes.append(printable(f"{member}: {piece.warning}"))
    keys.assemblies[file] = model.assemblies
    outcome = f"a model; pieces: {len(model.pieces)}, assemblies: {len(model.assemblies)}"
    if model.passed_over:
        outcome += f"; members left to the NC1 files: {model.passed_over}"
    ledger.note(file, outcome)


def _member_file(model: JobFile, name: str) -> JobFile:
    name += _MEMBER_SUFFIX
    return JobFile(name=model.name / name, path=model.path, display_name=str(Path(model.display_name, name)))
