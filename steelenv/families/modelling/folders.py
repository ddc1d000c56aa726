"""The tasks of a folder: a user's own job, a generated one, or the verifier's fixtures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.contract.tasks import DRAWING, Task
from steelenv.families.frozen_lists import DATA
from steelenv.families.modelling.briefs import Brief, briefs
from steelenv.families.modelling.files import Context
from steelenv.families.modelling.frozen import held_out_geometries
from steelenv.families.modelling.sources import ModellingSource, new_source
from steelenv.jobs.intake.marks import JobPart
from steelenv.jobs.intake.user_job import Intake
from steelenv.jobs.job import Job
from steelenv.jobs.project import Project, read_project
from steelenv.steel.section import Kind
from steelenv.steel.tiers import L1

if TYPE_CHECKING:
    from steelenv.families.modelling.own_sheets import Trial

FIXTURES = DATA / "S1"


def project_sources(project: Project) -> Iterator[ModellingSource]:
    for job in project.jobs:
        if job.intake:
            yield from _of_users_job(job, job.intake)
        else:
            yield from _of_generated_job(job)


def own_sheet_tasks(project: Project) -> Iterator[Task]:
    """Yield a drawing task for each of a user's pieces that has no sheet, if ours gives all of it."""
    for job, part, trial in _trials(project):
        if not trial.fault:
            from steelenv.families.modelling.own_sheets import own_sheet_task

            yield own_sheet_task(job.name, part.label, part.piece, trial.is_metric)


def undrawn_pieces(project: Project) -> Iterator[str]:
    """Yield a line for each of a user's pieces that has no sheet, and that ours would not give."""
    for _, part, trial in _trials(project):
        if trial.fault:
            yield f"{part.file}: {part.label} stays a task of tables: {trial.fault}"


def _trials(project: Project) -> Iterator[tuple[Job, JobPart, "Trial"]]:
    for job in project.jobs:
        if job.intake and job.intake.unsettled:
            from steelenv.families.modelling.own_sheets import cached_trials

            parts = list(job.intake.unsettled)
            trials = cached_trials([part.piece for part in parts], job.intake.is_metric)
            yield from ((job, part, trial) for part, trial in zip(parts, trials, strict=True))


@cache
def fixture_sources() -> tuple[ModellingSource, ...]:
    project = read_project(FIXTURES)
    for error in project.refused.values():
        raise error
    (job,) = project.jobs
    return tuple(new_source(job.name, job, brief, "test") for brief in briefs(job.pieces, ()))


def _of_users_job(job: Job, intake: Intake) -> Iterator[ModellingSource]:
    """Yield a task for each match, and a task of tables for each piece that is no task alone."""
    sections = [piece.section for piece in job.pieces.values() if piece.kind is not Kind.PLATE]
    context = Context(is_metric=intake.is_metric, sections=tuple(dict.fromkeys(sections)))
    matched: dict[str, list[Brief]] = defaultdict(list)
    for match in sorted(intake.matches, key=lambda match: match.tier.name):
        labels = tuple(part.label for part in match.parts)
        brief = Brief(tier=match.tier, subject=labels[0], labels=labels, document=str(match.sheet))
        matched[labels[0]].append(brief)
    for label in job.pieces:
        own = matched[label]
        if all(brief.tier.is_list for brief in own):
            own.insert(0, Brief(tier=L1, subject=label, labels=(label,)))
        for brief in own:
            paths = {}
            if brief.document is not None:
                paths[DRAWING] = Path(job.drawings[brief.document].file.display_name)
            yield replace(new_source(job.name, job, brief, "test"), context=context, paths=paths)


def _of_generated_job(job: Job) -> Iterator[ModellingSource]:
    """Yield every task that its sheets allow, less those that have the geometry of a frozen one."""
    from steelenv.jobs.likeness import geometry_hash

    held_out = held_out_geometries()
    fresh = {label for label, piece in job.pieces.items() if geometry_hash(piece) not in held_out}
    for brief in briefs(job.pieces, job.documents or ()):
        has_its_drawing = brief.document is None or brief.document in job.drawings
        if has_its_drawing and fresh.issuperset(brief.labels[: brief.members]):
            yield new_source(job.name, job, brief, "train")
