"""This module finds and selects tasks among the installed families."""

import difflib
import logging
import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from steelenv.cad.solid_keys import SandboxedReader, key_file
from steelenv.contract.discovery import families, family_named
from steelenv.contract.labels import Mode
from steelenv.contract.task_folders import HEADER, read_header, read_task
from steelenv.contract.tasks import SPLITS, Task
from steelenv.contract.tiers import Tier
from steelenv.errors import InputError, printable
from steelenv.jobs.project import Project, read_project

Folder = str | os.PathLike[str]
Names = str | Collection[str] | None
"""A filter is one name or several, in a list or with commas between them. None leaves nothing out."""

_MOST_REFUSALS = 3
"""An error names so many of a folder's refused files, one of which may be the task that was meant."""


def open_project(folder: Folder, sandbox: str = "full") -> Project:
    """Read a folder, a zip or a model. Its STEP solids and IFC models are read in that kind of sandbox."""
    return read_project(folder, SandboxedReader(sandbox))


def load_tasks(
    split: Names = None,
    tier: Names = None,
    project: Folder | None = None,
    family: Names = None,
    sandbox: str = "full",
) -> list[Task]:
    """Return the benchmark's tasks, or a folder's or a zip's. It warns of refused files and shared marks."""
    if project is None:
        return select(frozen_tasks(), split, tier, family)
    found = open_project(project, sandbox)
    for fault in found.faults:
        warnings.warn(fault, stacklevel=2)
    return select(project_tasks(found), split, tier, family)


def frozen_tasks() -> list[Task]:
    """Return the benchmark's own tasks, of every installed family."""
    return [task for family in families().values() for task in family.frozen_tasks()]


def project_tasks(project: Project) -> list[Task]:
    """Return the tasks that every installed family makes of a user's folder."""
    return [task for family in families().values() for task in family.project_tasks(project)]


def checked_tasks(project: Folder | None, sandbox: str = "full") -> list[Task]:
    """Return the tasks for a harness that is about to score with them, and log whatever could be unfair."""
    if project is None:
        return frozen_tasks()
    found = open_project(project, sandbox)
    for text in (*found.faults, *found.warnings()):
        logging.getLogger("steelenv").warning(text)
    return project_tasks(found)


@cache
def tiers() -> Mapping[str, Tier]:
    """Return every installed tier, by name."""
    return {tier.name: tier for family in families().values() for tier in family.tiers}


@cache
def modes() -> Mapping[str, Mode]:
    """Return every installed mode of failure, by code."""
    return {mode.code: mode for family in families().values() for mode in family.modes}


def current_version(family: str) -> int | None:
    """Return the version that a family's tasks have today, or None if it is not installed."""
    return families()[family].version if family in families() else None


def select(
    tasks: Iterable[Task], split: Names, tier: Names, family: Names, headline: bool = False
) -> list[Task]:
    """Return the tasks that have one of each kind of name. A tier without a split means `test`.

    With `headline`, naming no split and no tier means the headline tiers. A generated job's tasks are all
    `train`, so no split is assumed for them.
    """
    tasks = list(tasks)
    split_names = _known_names("split", split, SPLITS)
    tier_names = _known_names("tier", tier, tiers())
    family_names = _known_names("family", family, families())
    if headline and not (split_names or tier_names):
        tasks = _headline_tasks(tasks, family_names)
    is_generated = any(task.split == "train" for task in tasks)
    if (tier_names or headline) and not split_names and not is_generated:
        split_names = ["test"]
    if split_names:
        tasks = [task for task in tasks if task.split in split_names]
    if tier_names:
        tasks = [task for task in tasks if task.tier in tier_names]
    if family_names:
        tasks = [task for task in tasks if task.family in family_names]
    return tasks


def fresh_tiers(tier: Names, family: Names) -> list[Tier]:
    """Return the tiers whose fresh tasks the names ask for: those named, a family's, or the headline ones."""
    tier_names = _known_names("tier", tier, tiers())
    family_names = _known_names("family", family, families())
    offered = [each for name in family_names or families() for each in families()[name].tiers]
    if tier_names:
        for name in tier_names:
            if tiers()[name] not in offered:
                raise InputError(f"there is no task of {name} and {' or '.join(family_names)}")
        return [each for each in offered if each.name in tier_names]
    chosen = []
    for name in family_names or families():
        generated = [each for each in families()[name].tiers if each.is_generated]
        headline = [each for each in generated if each.is_headline]
        if headline:
            chosen += headline
        elif family_names:
            chosen += generated
    return chosen


def require_each(tasks: Sequence[Task], split: Names, tier: Names, family: Names) -> None:
    """Raise unless each of the names has some task among these, or a run would lack it in silence."""
    wanted = {"split": names_in(split), "tier": names_in(tier), "family": names_in(family)}
    for field, names in wanted.items():
        found = {getattr(task, field) for task in tasks}
        absent = [name for name in names if name not in found]
        if absent:
            unmet = wanted | {field: absent}
            choices = [" or ".join(each) for each in unmet.values() if each]
            raise InputError(printable(f"there is no task of {' and '.join(choices)}"))


def names_in(names: Names) -> list[str]:
    """Return each name once, in the order of the alphabet, so that any spelling of one choice is the same."""
    if names is None:
        return []
    texts = [names] if isinstance(names, str) or not isinstance(names, Collection) else names
    return sorted({name.strip() for text in texts for name in str(text).split(",")})


def find_task(task_id: str, project: Folder | Project | None = None) -> Task:
    """Return the task of that id, from the project or else from the benchmark and its fixtures.

    The path of a saved task's folder, such as `steelenv make` writes, stands for its task.
    """
    # Unlike `Path.is_file`, this does not raise for a name that is too long.
    if project is None and os.path.isfile(Path(task_id, HEADER)):  # noqa: PTH113
        return read_task(Path(task_id), read_header(Path(task_id)))
    if project is not None and not isinstance(project, Project):
        project = open_project(project)
    offered = project_tasks(project) if project else frozen_tasks()
    tasks = {task.id: task for task in offered}
    if task_id not in tasks and not project:
        tasks |= {task.id: task for family in families().values() for task in family.fixture_tasks()}
    if task_id in tasks:
        return tasks[task_id]
    near = difflib.get_close_matches(task_id, tasks)
    hints = [f"near ids: {', '.join(near)}" if near else "`steelenv tasks` lists them"]
    if project:
        hints += [f"left out {error}" for error in project.refused.values()][:_MOST_REFUSALS]
    raise InputError(printable(f"{task_id}: there is no such file or task; {'; '.join(hints)}"))


def find_key(name: str, project: Folder | None = None, sandbox: str = "full") -> Task:
    """Return the task of a key's file, or of an id.

    The families are asked from the last to the first, so that one which takes any file can be listed first.
    """
    path = key_file(Path(name), SandboxedReader(sandbox))
    for family in reversed(list(families().values())):
        if task := family.task_of_file(path):
            return task
    return find_task(name, None if project is None else open_project(project, sandbox))


def with_options(task: Task, options: Mapping[str, Any]) -> Task:
    """Return the task as it is graded under those of the options that its family has."""
    family = family_named(task.family)
    own = {name: value for name, value in options.items() if name in family.options}
    return family.with_options(task, own) if own else task


def _headline_tasks(tasks: list[Task], named_families: Collection[str]) -> list[Task]:
    """Return the tasks of the headline tiers.

    A family that is named but has no headline tier is taken whole, and so is a folder that has none.
    """
    whole = [name for name in named_families if not any(tier.is_headline for tier in families()[name].tiers)]
    chosen = [task for task in tasks if tiers()[task.tier].is_headline or task.family in whole]
    return chosen or tasks


def _known_names(what: str, given: Names, known: Collection[str]) -> list[str]:
    """Return the names that are given, or raise for the first that is not known."""
    names = names_in(given)
    for name in names:
        if name not in known:
            raise InputError(f"there is no {what} {name!r}; choose from {', '.join(known)}")
    return names
