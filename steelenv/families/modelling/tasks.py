"""Modelling tasks, from the benchmark's own job or a user's."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from steelenv.families.modelling import workshop
from steelenv.families.modelling.attempt import SOLID, Attempt
from steelenv.families.modelling.prompts import fits_l0, prompt
from steelenv.families.modelling.scripts import script
from steelenv.families.tools.pages import PAGES
from steelenv.jobs.folder import Job, read_job
from steelenv.nc1.writer import format_nc1
from steelenv.runner.family import Files, Script
from steelenv.runner.sandbox.client import Sandbox
from steelenv.steel.piece import Piece
from steelenv.steel.section import Section
from steelenv.verifier.verdict import Verdict

OWN_JOB = Path(__file__).parents[2] / "data" / "S1"


@dataclass(frozen=True)
class Task:
    id: str
    tier: str
    pieces: tuple[Piece, ...] = field(repr=False)
    drawing: Path | None = field(default=None, repr=False)
    sections: tuple[Section, ...] = field(default=(), repr=False)
    """Those of a user's job."""
    split: str = "test"
    family: str = "modelling"
    version: int = field(default=1, repr=False)

    @property
    def kind(self) -> str:
        return self.pieces[0].kind.value

    @property
    def programs(self) -> tuple[str, ...]:
        return (workshop.BUILD, workshop.BENCH, *([PAGES] if self.drawing else []))

    def prompt(self, budget: int) -> str:
        return prompt(self.pieces[0], self.tier, budget)

    def files(self) -> Files:
        keys = {f"key-{n}.nc1": format_nc1(piece).encode() for n, piece in enumerate(self.pieces, 1)}
        return keys | ({"drawing.pdf": self.drawing.read_bytes()} if self.drawing else {})

    def open(self, sandbox: Sandbox, submission: Files) -> Attempt:
        own = [piece.section for piece in self.pieces if self.sections]  # a job may spell two sections alike
        return Attempt(sandbox, self.drawing, [*own, *self.sections], submission)

    def grade(self, sandbox: Sandbox, submission: Files) -> Verdict:
        if SOLID not in submission:
            return Verdict(gate="builds", reason="no build gave a solid")
        return workshop.grade(sandbox, submission[SOLID], self.pieces[0], self.tier)

    def script(self, name: str) -> Script | None:
        return script(name, self.pieces[0], self.tier)


def tasks_of(job: Job) -> tuple[Task, ...]:
    """An L3 task for each piece that has a drawing, and an L1 task for each other."""
    sections = tuple(dict.fromkeys(piece.section for piece in job.pieces.values()))
    return tuple(_task(job, label, "L3" if label in job.drawings else "L1", sections) for label in job.pieces)


@cache
def own_tasks() -> tuple[Task, ...]:
    job = read_job(OWN_JOB)
    for error in job.refused.values():
        raise error
    return tuple(_task(job, label, "L0" if fits_l0(piece) else "L1") for label, piece in job.pieces.items())


def _task(job: Job, label: str, tier: str, sections: tuple[Section, ...] = ()) -> Task:
    return Task(f"{job.name}-{label}-{tier}", tier, (job.pieces[label],), job.drawings.get(label), sections)
