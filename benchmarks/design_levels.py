"""How good the best known design is at each level, and how the work grows.

It fails if a level's margin is under twice the spread of the search, if an exact solver beats a lower bound,
or if the largest level takes longer to grade, for each joint, than twice what a level of 128 joints does.
"""

import sys
import time
from statistics import median
from typing import NamedTuple

from steelenv.api import family_named
from steelenv.families.design.keys import read_key
from steelenv.families.design.ladder import SPREADS_IN_A_MARGIN
from steelenv.families.design.search.best import each_alone
from steelenv.families.design.search.tables import tables_of
from steelenv.families.design.tasks import TIER, level_task
from steelenv.sandbox.client import shared_sandbox
from test_tasks.designs.exact import solve
from test_tasks.designs.levels import spread_of_search

TASKS_AT_EACH_LEVEL = (5, 5, 5, 5, 5, 5, 3, 3, 2, 1, 1, 1)
OTHER_SEEDS = (1, 2)
LAST_EXACT_LEVEL, EXACT_SECONDS = 6, 120
LINEAR_FROM, MOST_GROWTH = 8, 2
HEADS = "| level | tasks | optimum found | bound, at worst | spread | each alone, at best | seconds |"
FAMILY = family_named("design")


class Trial(NamedTuple):
    """Its bound and its cost of each joint alone are shares of the best known."""

    bound: float
    spread: float
    each_alone: float
    is_optimum: bool | None
    is_sound: bool
    making_seconds: float


def trial(level: int, seed: int) -> Trial:
    start = time.process_time()
    key = read_key(level_task(level, seed))
    seconds = time.process_time() - start
    problem, least = key.problem, key.least_cost
    spread = spread_of_search(key, OTHER_SEEDS)
    is_optimum, is_sound = None, SPREADS_IN_A_MARGIN * spread <= key.margin
    if level <= LAST_EXACT_LEVEL:
        exact = solve(tables_of(problem), EXACT_SECONDS)
        is_optimum = exact.is_proven and least < exact.cost + 0.01
        is_sound &= key.lower_bound <= exact.cost + 0.01
    return Trial(
        bound=1 - key.lower_bound / least,
        spread=spread,
        each_alone=problem.cost(each_alone(problem)) / least - 1,
        is_optimum=is_optimum,
        is_sound=is_sound,
        making_seconds=seconds,
    )


def grading_seconds(level: int) -> float:
    """Return the least of three times to grade the oracle's answer, for each joint."""
    sandbox, task = shared_sandbox("full"), level_task(level, 0)
    submission = FAMILY.read_answer(task, sandbox, FAMILY.oracle_answer(task, sandbox))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        assert FAMILY.grade(task, sandbox, submission).solved
        times.append(time.perf_counter() - start)
    return min(times) / task.size


def row(level: int, trials: list[Trial]) -> str:
    proven = [each.is_optimum for each in trials if each.is_optimum is not None]
    cells = [
        level,
        len(trials),
        f"{sum(proven)} of {len(proven)}" if proven else "",
        f"{max(each.bound for each in trials):.2%}",
        f"{max(each.spread for each in trials):.2%}",
        f"{min(each.each_alone for each in trials):.1%}",
        f"{median(each.making_seconds for each in trials):.1f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    print(HEADS)
    is_sound = True
    for level, count in zip(TIER.levels, TASKS_AT_EACH_LEVEL, strict=True):
        trials = [trial(level, seed) for seed in range(count)]
        is_sound &= all(each.is_sound for each in trials)
        print(row(level, trials), flush=True)
    growth = grading_seconds(TIER.levels[-1]) / grading_seconds(LINEAR_FROM)
    print(f"To grade a joint takes {growth:.2f} times as long at the last level as at level {LINEAR_FROM}.")
    return int(not is_sound or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
