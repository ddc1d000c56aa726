"""Gives the tests a task of each level, which is made once for all of them."""

from functools import cache

import pytest

from steelenv.families.design.keys import read_key
from steelenv.families.design.search.best import best_known
from steelenv.families.design.tasks import TIER, level_task

SEED = 2**100 + 18
SHARED_BOLTS, SCARCE_BARS, BUILDING = 6, 8, 9
"""These are the first levels that have each."""


@cache
def task_at(level, seed=SEED):
    return level_task(level, seed)


def key_at(level, seed=SEED):
    return read_key(task_at(level, seed))


def spread_of_search(key, other_seeds):
    """Return the share by which the dearest design passes the cheapest, of the key's and the other seeds'."""
    costs = [key.least_cost]
    for seed in other_seeds:
        costs.append(key.problem.cost(best_known(key.problem, seed).design))
    assert key.lower_bound <= min(costs)
    return max(costs) / min(costs) - 1


def parametrize_levels(default, levels=TIER.levels):
    """Return a decorator that runs a test on each `level`. Those not in `default` wait for a release."""
    cases = [pytest.param(level, marks=() if level in default else pytest.mark.release) for level in levels]
    return pytest.mark.parametrize("level", cases)
