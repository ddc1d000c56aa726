"""Under `--steelenv-baseline`, the gate compares a run with an earlier one, and says what has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from steelenv.contract.tasks import Task
from steelenv.records import Record
from steelenv.report.baseline import Baseline
from steelenv.report.drops import FEWEST_CLUSTERS, LEVEL, Comparison, Pair, can_drop

_TOO_SMALL = (
    "the baseline is too small ever to fail this run: "
    f"that takes {FEWEST_CLUSTERS} or more separate pieces which it solved and this run plays"
)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What a comparison with the baseline has come to."""

    lines: Sequence[str]
    fault: str = ""
    """It says why the gate is not passed, and is empty if the baseline gives no cause."""


class BaselineGate:
    """The part of a gate that needs a baseline. `name` is the folder as its user wrote it."""

    def __init__(self, path: Path, name: str) -> None:
        self.baseline = Baseline(path)
        self.name = name

    def check(self, tasks: Sequence[Task], repeats: int) -> list[str]:
        """Raise unless a run of these tasks can be compared, and return any warnings."""
        self.baseline.require_comparable(tasks)
        pairs = self.baseline.pair_with_failures(tasks, repeats)
        warnings = []
        if len(pairs) < len(tasks):
            warnings.append(self._describe_unpaired(len(tasks) - len(pairs), len(tasks)))
        if tasks and not can_drop(pairs):
            warnings.append(_TOO_SMALL)
        return warnings

    def compare(self, rows: Sequence[Record]) -> Finding:
        """Compare the rows of a whole run with the baseline."""
        comparison = Comparison(self.baseline.pair_with(rows))
        if not comparison.pairs:
            return Finding(lines=[], fault=f"no task is graded both here and in {self.name}")
        lines = [*self._describe_change(comparison), *_describe_flips(comparison.pairs)]
        tasks = len({row["task_id"] for row in rows})
        if len(comparison.played) < tasks:
            lines.append(f"Warning: {self._describe_unpaired(tasks - len(comparison.played), tasks)}.")

        if comparison.has_dropped:
            return Finding(lines=lines, fault="it solves less than the baseline, beyond chance")
        if comparison.errors_hide_a_drop():
            fault = "its errors are on tasks that the baseline solved, and may hide a drop; resume it"
            return Finding(lines=lines, fault=fault)
        if comparison.at_worst().has_dropped:
            lines.append(
                "Warning: it would be a drop if the errors were failures. A resume plays them again."
            )
        if not can_drop(comparison.pairs):
            lines.append(f"Warning: {_TOO_SMALL}.")
        return Finding(lines=lines)

    def _describe_change(self, comparison: Comparison) -> list[str]:
        pairs, difference = comparison.pairs, comparison.difference
        before = sum(pair.before.share for pair in pairs) / len(pairs)
        after = sum(pair.after.share for pair in pairs) / len(pairs)
        return [
            f"Baseline: {self.name}, of {self.baseline.model}. Tasks graded in both: {len(pairs)}.",
            f"Solved: {before:.1%} then, {after:.1%} now; {100 * difference.value:+.1f} points "
            f"({100 * difference.low:+.1f} to {100 * difference.high:+.1f}). "
            f"One-sided p = {comparison.p:.3g}; {LEVEL} or less is a drop.",
        ]

    def _describe_unpaired(self, unpaired: int, tasks: int) -> str:
        which = "the baseline, which is partial," if self.baseline.is_partial else "the baseline"
        return f"{which} has no grade for {unpaired} of these {tasks} tasks, so they are not compared"


def _describe_flips(pairs: Sequence[Pair]) -> list[str]:
    """Return a line for each task that has got worse, and then for each that has got better."""
    by_id = sorted(pairs, key=lambda pair: pair.task_id)
    worse = [pair for pair in by_id if pair.change < 0]
    better = [pair for pair in by_id if pair.change > 0]
    lines = []
    for heading, flipped in (("Worse", worse), ("Better", better)):
        lines.append(f"{heading}: {len(flipped)}")
        for pair in sorted(flipped, key=lambda pair: -abs(pair.change)):
            lines.append(
                f"  {pair.task_id}: solved {pair.before.solved} of {pair.before.graded} then, "
                f"{pair.after.solved} of {pair.after.graded} now"
            )
    return lines
