"""A folder or a zip of NC1 files, and of their drawings, as jobs. One bad file never stops the rest."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from steelenv.errors import InputError, printable
from steelenv.jobs.documents import FOLDERS
from steelenv.jobs.intake.checks import disagreements, section_warnings
from steelenv.jobs.intake.files import find_files
from steelenv.jobs.intake.generated import generated_job
from steelenv.jobs.intake.ledger import NC1, PDF, STEP, File, Ledger
from steelenv.jobs.intake.marks import read_piece, safe
from steelenv.jobs.intake.own import take_in
from steelenv.jobs.intake.products import Product, find_products
from steelenv.jobs.job import Job
from steelenv.jobs.manifest import MANIFEST, read_manifest
from steelenv.steel.piece import Piece


@dataclass(frozen=True)
class Project:
    name: str
    jobs: tuple[Job, ...]
    ledger: Ledger
    products: tuple[Product, ...] = ()

    @property
    def refused(self) -> dict[str, InputError]:
        """By name within the project."""
        return dict(sorted(self.ledger.refused.items()))

    @property
    def faults(self) -> list[str]:
        """What anyone who loads it must be told."""
        return [*map(str, self.refused.values()), *self.ledger.clashes]

    def warnings(self) -> list[str]:
        """What could make its tasks unfair."""
        intakes = [job.intake for job in self.jobs if job.intake]
        return [text for intake in intakes for text in (*disagreements(intake), *section_warnings(intake))]


def read_project(folder: str | os.PathLike[str]) -> Project:
    """Each generated job in it is a job apart. All the other files make one more."""
    root, ledger = Path(folder), Ledger()
    files = dict.fromkeys(find_files(root, ledger))
    name = safe(root.resolve().name if root.is_dir() else root.stem) or "job"
    if not (nc1 := [file for file in files if file.has(NC1)]):
        return _of_products(root, name)
    pieces = ledger.read_each(nc1, read_piece, "NC1 files")
    jobs: dict[str, Job] = {}
    for home, job in _generated(files, pieces, ledger):
        distinct = f"{job.name}_{home.tag}" if job.name in jobs else job.name
        jobs[distinct] = replace(job, name=distinct)
    intake = take_in(root, list(files), {file: pieces[file] for file in files if file in pieces}, ledger)
    drawings = {str(match.sheet): match.sheet for match in intake.matches}
    own = Job(name, {part.label: part.piece for part in intake.parts}, drawings, intake=intake)
    return Project(name, (*jobs.values(), *[own] * bool(own.pieces)), ledger)


def _of_products(root: Path, name: str) -> Project:
    """A steel job often has a STEP file beside each sheet, so they are read only where it is none."""
    ledger = Ledger(keys=STEP)
    if not (products := find_products(find_files(root, ledger), ledger)):
        causes = "".join(f"; {error}" for error in list(ledger.refused.values())[:3])
        holds = "holds no .nc1 or .nc file, and no STEP assembly with a PDF of the same name"
        raise InputError(printable(f"{root}: the {'folder' if root.is_dir() else 'zip'} {holds}{causes}"))
    return Project(name, (), ledger, products)


def _generated(
    files: dict[File, None], pieces: dict[File, Piece], ledger: Ledger
) -> Iterator[tuple[File, Job]]:
    """It takes their files out of `files`."""
    below: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        if file.name.parent.name in (("nc1",) if file.has(NC1) else FOLDERS if file.has(PDF) else ()):
            below[file.name.parent.parent].append(file)
    for home in [file for file in files if file.name.name == MANIFEST]:
        own = below[home.name.parent]
        try:
            manifest = read_manifest(home.path)
            if not any(file.has(NC1) and file.name.stem in manifest.pieces for file in own):
                ledger.note(home, "passed over: none of its NC1 files is where it was written")
                continue
            yield home, generated_job(home, manifest, own, pieces, ledger)
        except InputError as error:
            ledger.refuse(home, home.error(str(error).removeprefix(printable(f"{home.path}: "))))
            for file in (file for file in own if str(file) not in ledger.refused):
                ledger.note(file, f"left out, since its {MANIFEST} is damaged")
        for file in own:
            del files[file]
