"""Modelling tasks, from the benchmark's own job or a user's."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from steelenv.families.modelling.prompts import fits_l0
from steelenv.jobs.folder import Job, read_job
from steelenv.steel.piece import Piece

OWN_JOB = Path(__file__).parents[2] / "data" / "S1"


@dataclass(frozen=True)
class Task:
    id: str
    tier: str
    pieces: tuple[Piece, ...] = field(repr=False)
    split: str = "test"
    family: str = "modelling"

    @property
    def kind(self) -> str:
        return self.pieces[0].kind.value


def tasks_of(job: Job) -> tuple[Task, ...]:
    """An L1 task for each piece."""
    return tuple(_task(job, label, "L1") for label in job.pieces)


@cache
def own_tasks() -> tuple[Task, ...]:
    job = read_job(OWN_JOB)
    for error in job.refused.values():
        raise error
    return tuple(_task(job, label, "L0" if fits_l0(piece) else "L1") for label, piece in job.pieces.items())


def _task(job: Job, label: str, tier: str) -> Task:
    return Task(f"{job.name}-{label}-{tier}", tier, (job.pieces[label],))
