"""The tasks of a folder: a user's own job, a generated one, or the verifier's fixtures."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from steelenv.families.modelling.briefs import Brief, briefs
from steelenv.families.modelling.frozen import held_out
from steelenv.families.modelling.tasks import Task, new_task
from steelenv.jobs.folder import Job, Project, read_project

FIXTURES = Path(__file__).parents[2] / "data" / "S1"


def tasks_of(project: Project) -> tuple[Task, ...]:
    return tuple(
        task for job in project.jobs for task in (_users if job.documents is None else _training)(job)
    )


@cache
def fixture_tasks() -> tuple[Task, ...]:
    """They are in no list of tasks, but their ids can be named."""
    project = read_project(FIXTURES)
    for error in project.refused.values():
        raise error
    (job,) = project.jobs
    return tuple(new_task(job.name, job, brief, "test") for brief in briefs(job.pieces, ()))


def _users(job: Job) -> Iterator[Task]:
    """An L3 task for each piece that has a drawing, and an L1 task for each other."""
    sections = tuple(dict.fromkeys(piece.section for piece in job.pieces.values()))
    for label in job.pieces:
        brief = Brief("L3", label, (label,), label) if label in job.drawings else Brief("L1", label, (label,))
        yield new_task(job.name, job, brief, "test", sections)


def _training(job: Job) -> Iterator[Task]:
    """Every task that its sheets allow, less those that have the geometry of one of the benchmark's."""
    from steelenv.jobs.likeness import geometry

    taken = held_out()
    fresh = {label for label, piece in job.pieces.items() if geometry(piece) not in taken}
    for brief in briefs(job.pieces, job.documents or ()):
        is_drawn = brief.document is None or brief.document in job.drawings
        if is_drawn and fresh.issuperset(brief.labels[: brief.members]):
            yield new_task(job.name, job, brief, "train")
