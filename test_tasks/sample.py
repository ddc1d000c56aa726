"""The fixed 100 tasks on which the default suite runs its slower checks."""

from functools import cache
from zlib import crc32

from steelenv import load_tasks


def sort_of(task):
    return task.tier, task.kind, task.job.style


@cache
def sample():
    """One of each tier, kind and style that go together, and then some more."""
    shuffled = sorted(load_tasks(family="modelling"), key=lambda task: crc32(task.id.encode()))
    firsts = {sort_of(task): task for task in reversed(shuffled)}
    return list(dict.fromkeys([*firsts.values(), *shuffled]))[:100]
