"""Simulates how often `--steelenv-baseline` fails a run that is as good, and one that is worse."""

import sys
from dataclasses import replace

from steelenv.report.drops import LEVEL
from test_runner.reports.simulated_gates import Scenario, share_failed

SIZES = (20, 100, 457)
RUNS = 1000
"""A share near the level then has a standard error of 0.7 points."""
RUNS_FOR_POWER = 200
MOST_FALSE_ALARMS = LEVEL + 0.014
"""This is two standard errors over the level."""
POWER = 0.8
DROPS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 45, 50, 60, 70)
"""These are tried, in points."""

AS_GOOD = {
    "one try each": Scenario(),
    "three tries each": Scenario(repeats_before=3, repeats_after=3),
    "five tries then, one now, 20 % solved": Scenario(repeats_before=5, share=0.2),
    "one try then, five now, 90 % solved": Scenario(repeats_after=5, share=0.9),
    "another model, three tasks a piece": Scenario(is_another_model=True, tasks_of_a_piece=3),
    "another model, three a piece, 3 tries and 2, 10 % errors": Scenario(
        is_another_model=True, tasks_of_a_piece=3, repeats_before=3, repeats_after=2, errors=0.1
    ),
    "10 % errors, 95 % solved": Scenario(errors=0.1, share=0.95),
}
WORSE = {
    "one try each": Scenario(tasks_of_a_piece=2),
    "three tries each": Scenario(tasks_of_a_piece=2, repeats_before=3, repeats_after=3),
    "one try each, steady": Scenario(tasks_of_a_piece=2, steadiness=0.9),
}


def least_drop_found(scenario: Scenario) -> int:
    """Return the least of the drops that fails the run with that power, by bisection."""
    low, high = 0, len(DROPS) - 1
    while low < high:
        middle = (low + high) // 2
        if share_failed(replace(scenario, drop=DROPS[middle] / 100), RUNS_FOR_POWER) >= POWER:
            high = middle
        else:
            low = middle + 1
    return DROPS[low]


def main() -> int:
    print(f"Per cent of runs that fail though they are as good, at {SIZES} tasks:")
    worst = 0.0
    for name, scenario in AS_GOOD.items():
        shares = [share_failed(replace(scenario, tasks=tasks), RUNS) for tasks in SIZES]
        worst = max(worst, *shares)
        print(f"{name:58}", *(f"{100 * share:5.1f}" for share in shares), flush=True)
    print(f"The drop from 70 %, in points, that is found {POWER:.0%} of the time:")
    for name, scenario in WORSE.items():
        drops = [least_drop_found(replace(scenario, tasks=tasks)) for tasks in SIZES]
        print(f"{name:58}", *(f"{drop:5}" for drop in drops), flush=True)
    return int(worst > MOST_FALSE_ALARMS)


if __name__ == "__main__":
    sys.exit(main())
