"""Reads a folder or a zip of keys and drawings as jobs. One bad file never stops the rest."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from steelenv.errors import InputError, printable
from steelenv.jobs.generated import read_generated_jobs
from steelenv.jobs.intake.checks import disagreements, section_warnings
from steelenv.jobs.intake.exchange_files import count_solids
from steelenv.jobs.intake.files import find_files
from steelenv.jobs.intake.ledger import (
    IFC_SUFFIXES,
    NC1_SUFFIXES,
    PDF_SUFFIXES,
    STEP_SUFFIXES,
    ZIP_SUFFIXES,
    JobFile,
    Ledger,
)
from steelenv.jobs.intake.marks import read_piece, safe_name
from steelenv.jobs.intake.other_keys import OtherKeys, is_named_for, marks_of_nc1, naming, read_other_keys
from steelenv.jobs.intake.products import Product, labelled, pair_models, pair_steps
from steelenv.jobs.intake.user_job import read_user_job
from steelenv.jobs.job import Job
from steelenv.jobs.solids import SolidReader

_MOST_CAUSES = 3
"""The error for a project with nothing in it quotes this many refusals, to stay short."""


@dataclass(frozen=True)
class Project:
    """A project is all that one folder or zip holds: steel jobs, and a user's own assemblies."""

    name: str
    jobs: tuple[Job, ...]
    ledger: Ledger
    products: tuple[Product, ...] = ()

    @property
    def refused(self) -> dict[str, InputError]:
        """Return the error of each refused file, by its name within the project."""
        return dict(sorted(self.ledger.refused.items()))

    @property
    def faults(self) -> list[str]:
        """Return what anyone who loads the project must be told."""
        return [*map(str, self.refused.values()), *self.ledger.clashes]

    def warnings(self) -> list[str]:
        """Return what could make the project's tasks unfair."""
        warnings = []
        for job in self.jobs:
            if job.intake:
                warnings += disagreements(job.intake)
                warnings += section_warnings(job.intake)
        return warnings


def read_project(folder: str | os.PathLike[str], reader: SolidReader | None = None) -> Project:
    """Read a folder, a zip or a model. Each generated job in it is a job apart, and the rest make one more.

    Without a `reader`, no STEP solid or IFC model gives a key. `registry.open_project` supplies one.
    """
    root = Path(folder)
    ledger = Ledger()
    # A zip within a zip can repeat the name of another entry.
    files = list(dict.fromkeys(find_files(root, ledger)))
    name = safe_name(root.resolve().name if root.is_dir() else root.stem) or "job"
    nc1_files = _having(NC1_SUFFIXES, files)
    pieces = ledger.read_each(nc1_files, read_piece, "NC1 files")
    jobs, files = read_generated_jobs(files, pieces, ledger)
    pdfs, ifcs = _having(PDF_SUFFIXES, files), _having(IFC_SUFFIXES, files)
    for file in pdfs:
        ledger.note(file, "not used: no piece or assembly goes with it")

    known_marks = marks_of_nc1(nc1_files, pieces)
    solids, products = _sort_steps(_having(STEP_SUFFIXES, files), pdfs, known_marks, ledger)
    others = OtherKeys()
    if reader:
        others = read_other_keys(solids, ifcs, known_marks, reader, ledger)
    else:
        for file in (*solids, *ifcs):
            ledger.note(file, "passed over: no reader of solids was given")

    if nc1_files or others.files:
        own_pieces = {file: pieces[file] for file in files if file in pieces} | others.pieces
        intake = read_user_job(root, files, others.files, own_pieces, ledger)
        if intake.parts:
            user_job = Job(
                name=name,
                pieces={part.label: part.piece for part in intake.parts},
                drawings={str(match.sheet): match.sheet for match in intake.matches},
                intake=intake,
            )
            jobs.append(user_job)
    products += pair_models(others.assemblies, pdfs, ledger)
    if not (nc1_files or others.files or products):
        raise _nothing_to_read(root, ledger)
    return Project(name=name, jobs=tuple(jobs), ledger=ledger, products=labelled(products, ledger))


def _having(suffixes: tuple[str, ...], files: Sequence[JobFile]) -> list[JobFile]:
    return [file for file in files if file.has_suffix(suffixes)]


def _sort_steps(
    steps: Sequence[JobFile], pdfs: Sequence[JobFile], known_marks: Collection[str], ledger: Ledger
) -> tuple[list[JobFile], list[Product]]:
    """Return the STEP files that are pieces, and the assemblies among the rest."""
    unknown = []
    for file in steps:
        if is_named_for(file, known_marks):  # a steel job often has one beside each sheet
            ledger.note(file, "passed over: an NC1 file stands for it")
        else:
            unknown.append(file)
    counts = ledger.read_each(unknown, _count_solids, "STEP files")
    solids = [file for file, count in counts.items() if count == 1]
    assemblies = [file for file, count in counts.items() if count != 1]

    products = []
    if known_marks:
        for file in assemblies:
            ledger.note(file, "passed over: a STEP assembly gives a task only in a job with no NC1 files")
    else:
        products = pair_steps(assemblies, pdfs, ledger)
    references = {product.step for product in products}
    for file in assemblies:
        if not counts[file] and file not in references:
            ledger.note(file, "not used: it holds no solid; export solids, in one file, and not surfaces")
    if products:
        # An assembly often comes with a file for each of its parts, which need not be steel.
        sheet_names = {pdf.name.stem.casefold() for pdf in pdfs}
        for file in solids:
            ledger.note(
                file, f"not used: beside STEP assemblies, a piece needs a sheet, {file.name.stem}.pdf"
            )
        solids = [file for file in solids if file.name.stem.casefold() in sheet_names]
    return solids, products


def _count_solids(step: JobFile) -> int:
    with naming(step):
        return count_solids(step.path)


def _nothing_to_read(root: Path, ledger: Ledger) -> InputError:
    causes = [
        *map(str, ledger.refused.values()),
        *(f"{name}: {text}" for name, text in ledger.unread.items()),
    ]
    if root.is_file() and root.suffix.lower() not in ZIP_SUFFIXES:
        return InputError(causes[0] if causes else printable(f"{root}: {ledger.outcomes[root.name]}"))
    container = "folder" if root.is_dir() else "zip"
    holds = "holds no .nc1 or .nc file, and no STEP piece, IFC model, or STEP assembly with a PDF beside it"
    listed = "".join(f"; {cause}" for cause in causes[:_MOST_CAUSES])
    return InputError(printable(f"{root}: the {container} {holds}{listed}"))
