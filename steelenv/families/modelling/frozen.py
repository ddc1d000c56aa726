"""The benchmark's own tasks, from the frozen list. Their jobs are rebuilt from seeds when first needed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from steelenv.families.modelling.briefs import Brief
from steelenv.families.modelling.tasks import Task
from steelenv.jobs.seeded import SeededJob, digest
from steelenv.nc1.writer import format_nc1

FROZEN = Path(__file__).parents[2] / "data" / "tasks.json"
FORMAT = 1


@cache
def frozen_list() -> dict[str, Any]:
    return dict(json.loads(FROZEN.read_bytes()))


@cache
def own_tasks() -> tuple[Task, ...]:
    jobs = {row["name"]: (SeededJob.of(row), row["split"]) for row in frozen_list()["jobs"]}
    tasks = []
    for row in frozen_list()["tasks"]:
        name, subject, tier = row["id"].split("-")
        brief = Brief(tier, subject, tuple(row["marks"]), row["document"], len(row["geometry"]))
        tasks.append(
            Task(
                row["id"], row["kind"], jobs[name][1], brief, jobs[name][0], version=frozen_list()["version"]
            )
        )
    return tuple(tasks)


def held_out() -> set[str]:
    """The geometry of every task, which no training task may have."""
    return {shape for row in frozen_list()["tasks"] for shape in row["geometry"]}


def task_hash(task: Task, wording: str) -> str:
    """Of its prompt, its keys and the wording of its drawing."""
    return digest([task.prompt(32), *map(format_nc1, task.pieces), wording])
