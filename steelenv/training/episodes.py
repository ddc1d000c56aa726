"""Opens the episode of a dataset's row. Every trainer's adapter starts here, so all give the same grade."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError, InputError
from steelenv.runner.episode import Episode
from steelenv.training.keys import naming_row, task_of


def task_of_row(row: Mapping[str, Any], project: Path | None = None) -> Task:
    """Return the task of the row's `key`, or else of its `task_id`. An error names the row."""
    name = row.get("key") or row.get("task_id")
    try:
        if not isinstance(name, str):
            raise InputError("an episode needs a row with a `key` or a `task_id`, as text")
        return task_of(name, project, for_episode=True)
    except (InputError, HarnessError) as error:
        raise naming_row(error, row.get("task_id")) from None


def open_episode(task: Task, row: Mapping[str, Any], sandbox: str) -> Episode:
    """Return a new episode of the row's task, with the budget that the row's prompt states."""
    try:
        return Episode(task, row.get("budget"), sandbox=sandbox)
    except (InputError, HarnessError) as error:
        raise naming_row(error, task.id) from None
