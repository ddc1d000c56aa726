"""Matches a file of predictions to a run's tasks, and says what either has that the other lacks."""

import difflib
from argparse import Namespace
from collections.abc import Collection, Sequence
from itertools import product

from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.levels import FRESH_ID
from steelenv.plugin.fresh import FreshSelection, FreshTask
from steelenv.plugin.options import given_flags
from steelenv.registry import names_in, tiers
from steelenv.runner.agents.predictions.agent import PredictionsAgent
from steelenv.runner.agents.predictions.file import PredictionsFile
from steelenv.runner.agents.stops import NO_PREDICTION

_MOST_NUMBERS = 100_000
"""A fresh task's id is a hash, so it is sought among so many tasks of its tier. That takes under a second."""
_FLAGS_FOR_PLAY = ("estimate", "max-cost", "max-tokens", "max-seconds", "picture-size")
"""These bear only on answers that are yet to be made."""


class PredictedFreshSelection(FreshSelection):
    """The fresh tasks that a file names. With a limit, they are the first so many, as in any run."""

    def __init__(self, options: Namespace, file: PredictionsFile) -> None:
        if options.steelenv_climb:
            raise InputError("--steelenv-climb picks its own tasks, so a file cannot have their predictions")
        self.level = 1 if options.steelenv_level is None else options.steelenv_level
        self.seed = options.steelenv_seed or 0
        self._named = _fresh_tasks_of(file, self.level, self.seed)
        if not (options.steelenv_tier or options.steelenv_family):
            options = Namespace(**vars(options) | {"steelenv_tier": [each.tier for each in self._named]})
        super().__init__(options)
        if not self.wanted():
            names = " or ".join(tier.name for tier in self.tiers)
            raise InputError(printable(f"{file.name}: it has no prediction for a task of {names}"))

    def wanted(self) -> list[FreshTask]:
        if self.limit:
            return super().wanted()
        return [each for each in self._named if tiers()[each.tier] in self.tiers]


def require_known_ids(file: PredictionsFile, offered: Sequence[Task]) -> None:
    """Raise for the first prediction whose id is that of no offered task."""
    known = {task.id for task in offered}
    for task_id in file.by_task:
        if task_id in known:
            continue
        if FRESH_ID.fullmatch(task_id):
            hint = "for a fresh task, give its --steelenv-level and --steelenv-seed"
        elif near := difflib.get_close_matches(task_id, known):
            hint = f"near ids: {', '.join(near)}"
        else:
            hint = "`steelenv tasks` lists them, and those of your own job need --steelenv-project"
        raise _unknown_id(file, task_id, hint)


def require_fitting_flags(options: Namespace, file: PredictionsFile) -> None:
    """Raise for a flag that means nothing to answers that are made, or if the repeats are in doubt."""
    given = given_flags(options)
    for name in _FLAGS_FOR_PLAY:
        if name in given:
            raise InputError(f"--steelenv-{name} means nothing to predictions, which call no model")
    if "repeats" not in given:
        _require_even_repeats(file)


def _require_even_repeats(file: PredictionsFile) -> None:
    """Raise unless each task has as many predictions. One line too many must not cost every other a zero."""
    fewest = min(file.by_task.values(), key=len)
    most = max(file.by_task.values(), key=len)
    if len(fewest) < len(most):
        raise InputError(
            printable(
                f"{file.name}: {most[0].task_id} has {len(most)} predictions, and {fewest[0].task_id} has "
                f"{len(fewest)}; give --steelenv-repeats=N to grade each task's first N, "
                "of which any that is missing counts as unsolved"
            )
        )


def describe_match(agent: PredictionsAgent, tasks: Sequence[Task], repeats: int) -> list[str]:
    """Return a sentence on the episodes that have no prediction, and one on the predictions left over."""
    episodes = product(tasks, range(1, repeats + 1))
    matched = [agent.prediction_for(task.id, repeat) for task, repeat in episodes]
    sentences = []
    if missing := sum(1 for prediction in matched if prediction is None or prediction.is_null):
        sentences.append(
            f"The file has no prediction for {missing:,} of the {len(matched):,} selected episodes. "
            f"Each counts as unsolved, with the stop {NO_PREDICTION}."
        )
    in_file = sum(map(len, agent.file.by_task.values()))
    if left_over := in_file - sum(1 for prediction in matched if prediction):
        sentences.append(
            f"Not graded, as outside the selected tasks and repeats: {left_over:,} of the file's "
            f"{in_file:,} predictions."
        )
    return sentences


def describe_coverage(named: Sequence[Task], offered: Sequence[Task]) -> list[str]:
    """Return a sentence if the file has chosen the run's tasks, and has left out others of their tiers."""
    parts = {(task.tier, task.split) for task in named}
    whole = sum(1 for task in offered if (task.tier, task.split) in parts)
    if len(named) == whole:
        return []
    tier_names = ",".join(names_in([task.tier for task in named]))
    split_names = ",".join(names_in([task.split for task in named]))
    return [
        f"The file names {len(named):,} of the {whole:,} tasks of its tiers, and the score is of those "
        f"alone. To count the rest as unsolved, add: --steelenv-tier={tier_names} "
        f"--steelenv-split={split_names}"
    ]


def describe_gaps(fresh: FreshSelection) -> list[str]:
    """Return a sentence if the fresh tasks skip some, as they do when a file lacks a failed request's."""
    wanted = fresh.wanted()
    last_numbers: dict[str, int] = {}
    for each in wanted:
        last_numbers[each.tier] = max(each.number, last_numbers.get(each.tier, 0))
    whole = sum(last_numbers.values())
    if len(wanted) == whole:
        return []
    return [
        f"The file names {len(wanted):,} of the first {whole:,} fresh tasks of its tiers, and the score is "
        "of those alone. To count the rest as unsolved, give their number as --steelenv-limit."
    ]


def _fresh_tasks_of(file: PredictionsFile, level: int, seed: int) -> list[FreshTask]:
    """Return the arguments of each task that the file names, or raise for one of another level or seed."""
    found: dict[str, FreshTask] = {}
    for tier in tiers():
        sought = {task_id for task_id in file.by_task if task_id.endswith(f"-{tier}")}
        found |= _find(sought, tier, level, seed)
    for task_id in file.by_task:
        if task_id not in found:
            raise _unknown_id(
                file, task_id, f"the run's tasks are the fresh ones of level {level} and seed {seed}"
            )
    return sorted(found.values(), key=lambda each: (each.number, each.tier))


def _find(ids: Collection[str], tier: str, level: int, seed: int) -> dict[str, FreshTask]:
    found: dict[str, FreshTask] = {}
    for number in range(1, _MOST_NUMBERS + 1):
        if len(found) == len(ids):
            break
        task = FreshTask(tier=tier, level=level, seed=seed, number=number)
        if task.id in ids:
            found[task.id] = task
    return found


def _unknown_id(file: PredictionsFile, task_id: str, hint: str) -> InputError:
    place = file.by_task[task_id][0].place
    return InputError(printable(f"{file.name}: {place}: there is no task {task_id:.80}; {hint}"))
