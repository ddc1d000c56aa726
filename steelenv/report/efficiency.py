"""Works out the figures that still tell models apart when every task is solved."""

import math
from collections.abc import Sequence
from statistics import fmean

from steelenv.contract.discovery import families
from steelenv.contract.verdicts import PieceCount
from steelenv.records import Record
from steelenv.report.grouping import group_by
from steelenv.report.runs import SavedEpisode
from steelenv.report.statistics import estimate_rate
from steelenv.runner.results.rows import Row

COSTS = ("dollars", "tokens", "calls", "seconds")
"""Each is given for a right piece. Models that solve everything are ranked by them, in this order."""
_FIGURES = 6
"""So many significant figures are finer than any table shows, and hide the noise of floating point."""


def efficiency(episodes: Sequence[SavedEpisode]) -> Record | None:
    """Return the wrong pieces in a thousand, and what each right one cost, or None if nothing was graded.

    Errors count on neither side, so what they cost is left out too.
    """
    graded = [episode for episode in episodes if episode.is_graded]
    counts = {episode: _count_pieces(episode) for episode in graded}
    total = sum(count.total for count in counts.values())
    if not total:
        return None
    wrong = sum(count.wrong for count in counts.values())

    clusters = []
    for same_cluster in group_by(graded, lambda episode: episode.cluster).values():
        # A task's tries meet the same pieces, so together they count as one.
        tasks = group_by(same_cluster, lambda episode: episode.task_name).values()
        mean_wrong = sum(fmean(counts[episode].wrong for episode in tries) for tries in tasks)
        mean_total = sum(fmean(counts[episode].total for episode in tries) for tries in tasks)
        clusters.append((mean_wrong, mean_total))
    rate = estimate_rate(clusters)
    return {
        "pieces": total,
        "wrong": wrong,
        "wrong_per_1000": {name: _rounded(1000 * share) for name, share in rate._asdict().items()},
        "per_right_piece": {name: _each(spent, total - wrong) for name, spent in _spending(graded).items()},
    }


def solves_everything(entry: Record) -> bool:
    """Return whether a row of the leaderboard solved every episode that was graded."""
    overall = entry["overall"]
    return bool(entry["efficiency"]) and overall["solved"] == overall["graded"]


def cost_order(entry: Record) -> list[float]:
    """Return the key that sorts the rows which solve everything. A cost that is not known comes last."""
    costs = entry["efficiency"]["per_right_piece"]
    return [math.inf if costs[name] is None else costs[name] for name in COSTS]


def frontier(leaderboard: Sequence[Record]) -> Record | None:
    """Return cost against time for the rows that solve everything, or None if no row does.

    The cost is the first of dollars, tokens and calls that every one of them is known to have spent. A row is
    on the frontier if no other is at least as good in both, and better in one. One that lacks either is
    left out.
    """
    costs = {
        entry["name"]: entry["efficiency"]["per_right_piece"]
        for entry in leaderboard
        if solves_everything(entry)
    }
    if not costs:
        return None
    unit = next(
        (name for name in ("dollars", "tokens") if all(each[name] for each in costs.values())), "calls"
    )
    places = {name: (each[unit], each["seconds"]) for name, each in costs.items()}
    places = {name: place for name, place in places.items() if None not in place}
    if not places:
        return None
    points = []
    for name, (cost, seconds) in places.items():
        rivals = (place for place in places.values() if place != (cost, seconds))
        is_beaten = any(
            other_cost <= cost and other_seconds <= seconds for other_cost, other_seconds in rivals
        )
        points.append({"entrant": name, "cost": cost, "seconds": seconds, "on_frontier": not is_beaten})
    return {"unit": unit, "points": points}


def _count_pieces(episode: SavedEpisode) -> PieceCount:
    row = episode.row
    assert row.verdict
    family = families().get(row.family)
    if family is None:
        return PieceCount(total=1, wrong=0 if row.solved else 1)
    return family.count_pieces(row.verdict, row.size)


def _spending(episodes: Sequence[SavedEpisode]) -> dict[str, list[float | None]]:
    """Return all that the episodes spent of each of `COSTS`. None stands for an amount that is not known."""
    rows = [episode.row for episode in episodes]
    return {
        "dollars": [row.usage.get("cost") for row in rows],
        "tokens": [row.usage.get(name) for row in rows for name in ("input_tokens", "output_tokens")],
        "calls": [row.tool_calls if _has_counted_calls(row) else None for row in rows],
        "seconds": [None if row.harness == "predictions" else row.seconds for row in rows],
    }


def _has_counted_calls(row: Row) -> bool:
    """Return whether its calls are known. Those of a prediction, or in a command's shell, are not."""
    return row.harness != "predictions" and (row.harness != "command" or row.tool_calls > 0)


def _each(amounts: Sequence[float | None], right_pieces: int) -> float | None:
    if None in amounts or not right_pieces:
        return None
    return _rounded(sum(amount or 0 for amount in amounts) / right_pieces)


def _rounded(number: float) -> float:
    return float(f"{number:.{_FIGURES}g}")
