"""What the front ends need of a family, beyond what the runner needs of its tasks."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from steelenv.errors import InputError
from steelenv.jobs.project import Project
from steelenv.runner.family import Grade, Mode, SavedTask


@dataclass(frozen=True)
class Family:
    """Beyond the runner's protocol, each of its tasks has `pieces`, a `key`, and a `score` of one answer."""

    name: str
    tiers: Collection[str]
    own_tasks: Callable[[], Sequence[Any]]
    saved_task: Callable[[Path, str], SavedTask]
    mutants: Callable[[], Iterable[str]]
    modes: Collection[Mode]
    read_key: Callable[[Path], Any]
    """None unless the path names a key of this family."""
    oracle: Callable[[Any], str]
    """From a key to the text of a file that `grade_file` takes as solved."""
    grade_file: Callable[..., Grade]
    """From a sandbox, a key, a path, and any of its `options`."""
    options: tuple[str, ...] = ()
    tasks_of: Callable[[Project], Sequence[Any]] = lambda _: ()
    unusable: Callable[[Project], dict[str, InputError]] = lambda _: {}
    """By id, a folder's tasks whose fault shows only to the kernel."""
