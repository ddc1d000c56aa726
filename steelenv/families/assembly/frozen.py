"""The family's own tasks, from its frozen list. Their jobs are rebuilt from seeds when first needed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from steelenv.families.assembly.seeded import Seeded
from steelenv.families.assembly.tasks import Task
from steelenv.jobs.seeded import SeededJob, digest

FROZEN = Path(__file__).parents[2] / "data" / "assemblies.json"
FORMAT = 1


@cache
def frozen_list() -> dict[str, Any]:
    return dict(json.loads(FROZEN.read_bytes()))


@cache
def own_tasks() -> tuple[Task, ...]:
    listed, tasks = frozen_list(), []
    jobs = {row["name"]: SeededJob.of(row) for row in listed["jobs"]}
    for row in listed["tasks"]:
        name, subject, tier = row["id"].split("-")
        tasks.append(
            Task(row["id"], tier, row["kind"], "test", Seeded(jobs[name], subject), version=listed["version"])
        )
    return tuple(tasks)


def task_hash(task: Task) -> str:
    """Of its prompt and its key. Its drawing is held to a hash of its own whenever it is made."""
    return digest([task.prompt(32), task.key.text().decode()])
