"""A sample is a cross-section of the tasks, in which each tier and each kind has about its own share."""

import hashlib
from collections.abc import Iterable, Sequence
from fractions import Fraction

from steelenv.contract.tasks import Task


def in_sample_order(tasks: Sequence[Task], seed: int) -> list[Task]:
    """Return the tasks in an order whose first N are the sample of N, so that a larger one holds a smaller.

    Only the seed and the tasks' ids, tiers and kinds decide it, so it is the same on every machine.
    """
    shuffled = sorted(tasks, key=lambda task: hashlib.sha256(f"{seed} {task.id}".encode()).digest())
    # Each group stands where its first task fell, so the seed also breaks a tie between two groups.
    tiers: dict[str, dict[str, list[Task]]] = {}
    for task in shuffled:
        tiers.setdefault(task.tier, {}).setdefault(task.kind, []).append(task)
    return _interleave(_interleave(kinds.values()) for kinds in tiers.values())


def _interleave(groups: Iterable[Sequence[Task]]) -> list[Task]:
    """Merge the groups so that each is spread evenly. This is the Sainte-Laguë method of apportionment."""
    placed = []
    for group in groups:
        for index, task in enumerate(group):
            placed.append((Fraction(2 * index + 1, len(group)), task))
    placed.sort(key=lambda pair: pair[0])
    return [task for _, task in placed]
