"""Simulates a baseline and a later run, for the tests and the benchmark of the gate."""

import random
from dataclasses import dataclass

from steelenv.report.drops import Comparison, Pair, Tries


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Each piece has its own chance of being solved, which all of its tasks share."""

    tasks: int = 100
    share: float = 0.7
    """The baseline solves this share, in the mean."""
    drop: float = 0
    """The later run solves so much less. Every piece loses the same part of its chance."""
    tasks_of_a_piece: int = 1
    repeats_before: int = 1
    repeats_after: int = 1
    errors: float = 0
    """This share of each run's episodes are errors, at random."""
    is_another_model: bool = False
    """Whether each piece's chance is drawn afresh, so that the later run is as good only in the mean."""
    steadiness: float = 0.5
    """It is the correlation of two tries at one task. At 0.5 and a share of 70 %, a rerun flips 21 %."""


def simulate(scenario, rng):
    """Return the comparison of one simulated run with its baseline."""
    spread = 1 / scenario.steadiness - 1

    def draw_chance():
        return rng.betavariate(scenario.share * spread, (1 - scenario.share) * spread)

    def play(chance, repeats):
        graded = sum(rng.random() >= scenario.errors for _ in range(repeats))
        return Tries(solved=sum(rng.random() < chance for _ in range(graded)), graded=graded)

    pairs = []
    for number in range(scenario.tasks):
        piece, place = divmod(number, scenario.tasks_of_a_piece)
        if not place:
            chance_before = draw_chance()
            chance_after = draw_chance() if scenario.is_another_model else chance_before
            chance_after *= 1 - scenario.drop / scenario.share
        before = play(chance_before, scenario.repeats_before)
        after = play(chance_after, scenario.repeats_after)
        if before.graded:
            errors = scenario.repeats_after - after.graded
            pairs.append(
                Pair(task_id=str(number), cluster=str(piece), before=before, after=after, errors=errors)
            )
    return Comparison(pairs)


def share_failed(scenario, runs):
    """Return the share of so many simulated runs that the baseline fails, for either of its reasons."""
    rng = random.Random(repr(scenario))
    comparisons = (simulate(scenario, rng) for _ in range(runs))
    return sum(each.has_dropped or each.errors_hide_a_drop() for each in comparisons) / runs
