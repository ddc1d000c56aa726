"""This module puts steelenv's own items in place of whatever pytest would have collected."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from steelenv.contract.tasks import SPLITS, Task
from steelenv.jobs.project import Project
from steelenv.plugin.options import is_evaluation
from steelenv.plugin.sample import in_sample_order
from steelenv.plugin.task_ids import KnownIds
from steelenv.registry import frozen_tasks, open_project, project_tasks, require_each, select

MOST_WARNINGS = 5
"""The header shows only so many of a project's warnings, so that it fits on a screen."""


class TaskItem(pytest.Item):
    """A test of one task. Square brackets or colons in its name would make --lf run everything again."""

    task_id: str | None = None
    """It is None for the test of a file that gave no task."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path / "steelenv", 0, self.name


class TaskCollector(pytest.Collector):
    """The one node beneath the session, which holds all of steelenv's items."""

    make_items: Callable[[pytest.Collector], Iterable[TaskItem]]

    def collect(self) -> Iterable[TaskItem]:
        return self.make_items(self)


class TaskPlugin(ABC):
    """The base of a model's run and of a project's self-test. It selects the tasks that the flags name."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.options = config.option
        self.working_folder = config.invocation_params.dir
        self.project_path: Path | None = None
        self.project: Project | None = None
        if self.options.steelenv_project is not None:
            self.project_path = self.working_folder / self.options.steelenv_project
            self.project = open_project(self.project_path, self.options.steelenv_sandbox or "full")
        self.is_empty_shard = False

    @abstractmethod
    def make_items(self, parent: pytest.Collector) -> Iterable[TaskItem]:
        """Return the tests of the selected tasks."""

    def project_warnings(self) -> list[str]:
        """Return the header's lines on what could make a user's job unfair, before it scores anyone."""
        if self.project is None:
            return []
        warnings = [*self.project.ledger.clashes, *self.project.warnings()]
        shown = warnings[:MOST_WARNINGS]
        if len(warnings) > MOST_WARNINGS:
            shown.append(f"{len(warnings) - MOST_WARNINGS} more, which `steelenv check` lists")
        return [f"steelenv: warning: {text}" for text in shown]

    def is_in_shard(self, task_id: str | None) -> bool:
        """Return whether a task is in this run's shard. Only its id decides, whatever else is selected."""
        number, count = map(int, (self.options.steelenv_shard or "1/1").split("/"))
        digest = hashlib.sha256((task_id or "").encode()).digest()
        return int.from_bytes(digest) % count == number - 1

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        ours = TaskCollector.from_parent(collector, name="steelenv", nodeid="steelenv")
        ours.make_items = self.make_items
        return pytest.CollectReport(collector.nodeid, outcome="passed", longrepr=None, result=[ours])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[Any]) -> Generator[None]:
        """Apply the limit and then the shard to whatever -k, --lf and every other filter have left."""
        yield
        task_ids = list(dict.fromkeys(item.task_id for item in items if item.task_id))
        # The limit does not count the items that have no task.
        within_limit = [None, *task_ids[: self.options.steelenv_limit]]
        kept = {task_id for task_id in within_limit if self.is_in_shard(task_id)}
        dropped = [item for item in items if item.task_id not in kept]
        if dropped:
            config.hook.pytest_deselected(items=dropped)
            items[:] = [item for item in items if item.task_id in kept]
            self.is_empty_shard = not items

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.is_empty_shard and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    @cached_property
    def offered(self) -> list[Task]:
        """All of the project's tasks, or else of the benchmark's."""
        return project_tasks(self.project) if self.project else frozen_tasks()

    @cached_property
    def known_ids(self) -> KnownIds:
        return KnownIds(task.id for task in self.offered)

    @cached_property
    def listed_ids(self) -> set[str] | None:
        """The ids in the file of `--steelenv-ids`, if there is one."""
        text = self.options.steelenv_ids
        return None if text is None else self.known_ids.in_file(text)

    def selected_tasks(self, only: Collection[str] | None = None, also: Collection[str] = ()) -> list[Task]:
        """Return those of the offered tasks that the flags name.

        Tasks that are named by id need no tier or split. `only` has the ids to take in the place of the usual
        tasks, and `also` those to take beside them. A tier, split or family that is given holds for both.
        """
        split = self.options.steelenv_split
        tier = self.options.steelenv_tier
        family = self.options.steelenv_family
        only = self.listed_ids or only
        if only is None:
            usual = select(self.offered, split, tier, family, headline=is_evaluation(self.options))
            wanted = {task.id for task in usual}.union(also)
        else:
            wanted = set(only)
        tasks = [task for task in select(self.offered, split or SPLITS, tier, family) if task.id in wanted]
        require_each(tasks, split, tier, family)
        return tasks

    def sampled(self, tasks: list[Task]) -> list[Task]:
        """Return the sample that the flags ask for, or else all the tasks."""
        if self.options.steelenv_sample is None:
            return tasks
        in_order = in_sample_order(tasks, self.options.steelenv_sample_seed or 0)
        return in_order[: self.options.steelenv_sample]
