"""Tests whether a run has solved less than its baseline, by more than chance explains.

Two exact one-sided permutation tests must both find the drop. One deals each task's episodes out again
between the runs, and holds for an unchanged model however many tries each run has of each task. The other
flips the sign of each cluster's difference, and holds when a changed model wins some pieces and loses others.
With one try at one task of each piece, both are McNemar's test.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelenv.report.grouping import group_by
from steelenv.report.statistics import Estimate, estimate_difference

LEVEL = 0.05
"""A run that is as good as its baseline is taken for worse at most this often."""
FEWEST_CLUSTERS = math.ceil(-math.log2(LEVEL))
"""Fewer clusters than this may all get worse by chance."""
_ERRORS_LEVEL = 0.005
"""The test of where errors fell adds to the false alarms, so it has only a tenth of the level."""
_STEPS = 60
"""A cluster's difference is counted in sixtieths of a task, which is exact for up to six tries."""


@dataclass(frozen=True, kw_only=True)
class Tries:
    """The graded episodes of one task in one run."""

    solved: int
    graded: int

    @property
    def share(self) -> float:
        return self.solved / self.graded


@dataclass(frozen=True, kw_only=True)
class Pair:
    """One task, which the baseline has graded and this run has played."""

    task_id: str
    cluster: str
    before: Tries
    after: Tries
    errors: int = 0
    """So many more of this run's episodes were errors."""

    @property
    def change(self) -> float:
        return self.after.share - self.before.share


class Comparison:
    """A run against its baseline. Errors count on neither side."""

    def __init__(self, played: Sequence[Pair]) -> None:
        self.played = played
        self.pairs = [pair for pair in played if pair.after.graded]
        self.p = max(_p_of_episodes(self.pairs), _p_of_clusters(self.pairs))

    @property
    def has_dropped(self) -> bool:
        return self.p <= LEVEL

    @property
    def difference(self) -> Estimate:
        """The change in the share solved, with the interval that a report gives it."""
        return estimate_difference(_changes_by_cluster(self.pairs))

    def at_worst(self) -> "Comparison":
        """Return the comparison as it would be if every error had been a failure."""
        return Comparison(
            [
                replace(pair, after=replace(pair.after, graded=pair.after.graded + pair.errors), errors=0)
                for pair in self.played
            ]
        )

    def errors_hide_a_drop(self) -> bool:
        """Return whether there may be a drop among the errors, and there is reason to think so.

        That is when they have left too little to find any drop in, or have picked out the tasks that the
        baseline solved. Errors that fall at random are no sign of one.
        """
        if not any(pair.errors for pair in self.played) or not self.at_worst().has_dropped:
            return False
        return not can_drop(self.pairs) or _p_of_errors(self.played) <= _ERRORS_LEVEL


def can_drop(pairs: Iterable[Pair]) -> bool:
    """Return whether a drop would be found if this run had failed every one of these episodes."""
    failed = [replace(pair, after=replace(pair.after, solved=0)) for pair in pairs]
    return Comparison(failed).has_dropped


def _p_of_episodes(pairs: Iterable[Pair]) -> float:
    """Return the chance that this run gets so few solved ones, if each task's episodes are dealt at random.

    This is the exact form of Cochran, Mantel and Haenszel's test.
    """
    chances = np.ones(1)
    observed = 0
    for pair in pairs:
        solved = pair.before.solved + pair.after.solved
        graded = pair.before.graded + pair.after.graded
        if 0 < solved < graded:
            chances = np.convolve(chances, _hypergeometric(graded, solved, pair.after.graded))
            observed += pair.after.solved
    return min(float(chances[: observed + 1].sum()), 1)


def _p_of_clusters(pairs: Iterable[Pair]) -> float:
    """Return the chance that so little is gained, if a coin decides whether each cluster gains or loses."""
    changes = [round(sum(cluster) * _STEPS) for cluster in _changes_by_cluster(pairs)]
    gained = sum(change for change in changes if change > 0)
    chances = np.zeros(gained + 1)  # of each total gain, up to the one that was seen
    chances[0] = 1
    for size in (abs(change) for change in changes if change):
        after_a_gain = np.concatenate([np.zeros(size), chances])[: gained + 1]
        chances = (chances + after_a_gain) / 2
    return min(float(chances.sum()), 1)


def _p_of_errors(played: Sequence[Pair]) -> float:
    """Return the chance that so many errors, falling at random, are on tasks that the baseline solved."""
    solved_before = [pair for pair in played if pair.before.solved]
    chances = _hypergeometric(
        sum(pair.after.graded + pair.errors for pair in played),
        sum(pair.after.graded + pair.errors for pair in solved_before),
        sum(pair.errors for pair in played),
    )
    return sum(chances[sum(pair.errors for pair in solved_before) :])


def _hypergeometric(total: int, marked: int, drawn: int) -> list[float]:
    """Return the chance of each number of marked things, from 0 up, among so many that are drawn."""
    ways = math.comb(total, drawn)
    return [
        math.comb(marked, count) * math.comb(total - marked, drawn - count) / ways
        for count in range(drawn + 1)
    ]


def _changes_by_cluster(pairs: Iterable[Pair]) -> list[list[float]]:
    clusters = group_by(pairs, lambda pair: pair.cluster).values()
    return [[pair.change for pair in cluster] for cluster in clusters]
