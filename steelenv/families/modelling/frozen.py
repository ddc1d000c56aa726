"""The benchmark's own tasks, from the frozen list. Their jobs are rebuilt from seeds when first needed."""

from functools import cache

from steelenv.drawings.styles import METRIC_STYLE
from steelenv.families.frozen_lists import read_frozen_list
from steelenv.families.modelling.briefs import Brief
from steelenv.families.modelling.files import Context
from steelenv.families.modelling.sources import ModellingSource
from steelenv.jobs.seeded import SeededJob
from steelenv.steel.tiers import TIERS

FROZEN_LIST = "tasks.json"


@cache
def frozen_sources() -> tuple[ModellingSource, ...]:
    frozen = read_frozen_list(FROZEN_LIST)
    jobs = {row["name"]: SeededJob.from_row(row) for row in frozen["jobs"]}
    splits = {row["name"]: row["split"] for row in frozen["jobs"]}
    sources = []
    for row in frozen["tasks"]:
        job_name, subject, tier = row["id"].split("-")
        brief = Brief(
            tier=TIERS[tier],
            subject=subject,
            labels=tuple(row["marks"]),
            document=row["document"],
            members=len(row["geometry"]),
        )
        sources.append(
            ModellingSource(
                id=row["id"],
                kind=row["kind"],
                split=splits[job_name],
                brief=brief,
                job=jobs[job_name],
                context=context_of(jobs[job_name].style),
            )
        )
    return tuple(sources)


def context_of(style: str) -> Context:
    """Return the context of a task on a generated sheet of that style."""
    return Context(is_metric=style == METRIC_STYLE.name)


def held_out_geometries() -> set[str]:
    """Return the geometry of every frozen task, which no training task may have."""
    return {geometry for row in read_frozen_list(FROZEN_LIST)["tasks"] for geometry in row["geometry"]}
