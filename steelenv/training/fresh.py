"""Says which tasks an export holds: fresh ones without end, at levels or not, or those of a user's job."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, cycle

from steelenv.contract.discovery import families, family_named
from steelenv.contract.tasks import Task
from steelenv.levels import make_task
from steelenv.registry import tiers
from steelenv.sandbox.client import Sandbox

Source = Task | Callable[[], Task]
"""A source is a task, or a function that makes one. Either can be pickled."""


def single_turn_tiers() -> list[str]:
    """Return the tiers that have fresh tasks which can be answered in one turn."""
    return [name for name, tier in tiers().items() if tier.is_generated and tier.is_single_turn]


def fresh_tasks(tier_names: Collection[str], seed: int) -> Iterator[Task]:
    """Yield a task of each family in turn."""
    streams = []
    for family in families().values():
        own = [tier.name for tier in family.tiers if tier.name in tier_names]
        if own:
            streams.append(family.generate(own, seed))
    for stream in cycle(streams):
        yield next(stream)


def level_sources(
    tier_names: Collection[str], levels: Sequence[int], seed: int, sandbox: str
) -> Iterator[Source]:
    """Yield a task of each tier and level in turn. They are slow to make, so each is still to be made."""
    chosen = [name for name in tiers() if name in tier_names]
    for number in count(1):
        for level in levels:
            for tier in chosen:
                yield partial(make_task, tier, level, seed, number=number, sandbox=sandbox)


def reason_to_leave_out(task: Task, sandbox: Sandbox) -> str | None:
    """Return why a task of a user's job must not be exported, if it must not."""
    family = family_named(task.family)
    if family.is_like_frozen(task):
        return "it is like a task of the benchmark"
    family.require_usable(task, sandbox)
    answer = family.read_answer(task, sandbox, family.oracle_answer(task, sandbox))
    if not family.grade(task, sandbox, answer).solved:
        return "its oracle does not solve it"
    return None


def with_its_files(task: Task) -> Task:
    """Return the task with its files read, so that it can be sent to another process without its job."""
    return replace(
        task,
        make_key=partial(dict, task.key),
        make_given=partial(dict, task.given),
        make_notes=partial(dict, dict(task.notes)),
    )
