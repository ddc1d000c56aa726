"""Works out the figures of a row of the leaderboard, overall and by slice. Errors count on neither side."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from statistics import fmean

from steelenv.records import Record
from steelenv.report.grouping import group_by
from steelenv.report.runs import SavedEpisode
from steelenv.report.statistics import Estimate, estimate_share, pass_all, pass_at
from steelenv.runner.results.usage import FIELDS

SLICES = ("split", "tier", "kind", "budget")
"""Scores are also given for each value of these fields of a row."""
_DECIMALS = 6
"""This is finer than any table shows, and hides the noise of floating point."""
_COST_DECIMALS = 9
"""A token can cost less than a millionth of a dollar."""

CheckFamilies = Mapping[str, str]
"""This gives the name of each check's family."""
Tries = list[SavedEpisode]
"""These are the graded episodes of one task."""


def score(episodes: Sequence[SavedEpisode], k: int, checks: CheckFamilies) -> Record:
    """Return the figures of these episodes. Each task weighs the same, however many tries it has."""
    graded = [episode for episode in episodes if episode.is_graded]
    clusters = _clusters(graded)
    return {
        "tasks": sum(map(len, clusters)),
        "pieces": len(clusters),
        "graded": len(graded),
        "solved": _count_solved(graded),
        "errors": len(episodes) - len(graded),
        "pass@1": _estimate(clusters, solved_share),
        "k": k,
        "pass@k": _estimate(clusters, lambda tries: pass_at(k, _count_solved(tries), len(tries)), k),
        "pass^k": _estimate(clusters, lambda tries: pass_all(k, _count_solved(tries), len(tries)), k),
        "reward": _estimate(clusters, lambda tries: fmean(_rewards(tries))),
        "built": _built_share(graded),
        "checks": _check_shares(graded, checks),
        "figures": _mean_figures(graded),
        "tool_calls": _mean([episode.row.tool_calls for episode in graded]),
        "seconds": _mean([episode.row.seconds for episode in graded]),
        **spending(episodes),
    }


def pass_at_1(episodes: Sequence[SavedEpisode]) -> Record | None:
    """Return the one figure of `score` that a run's own summary gives, or None if nothing was graded."""
    return _estimate(_clusters([episode for episode in episodes if episode.is_graded]), solved_share)


def _clusters(graded: Sequence[SavedEpisode]) -> list[list[Tries]]:
    tasks = _tries_by_task(graded).values()
    return list(group_by(tasks, lambda tries: tries[0].cluster).values())


def spending(episodes: Sequence[SavedEpisode]) -> Record:
    """Return the totals of tokens and dollars, and the cost of an episode."""
    usage = {name: _total([episode.row.usage.get(name) for episode in episodes]) for name in FIELDS}
    cost_each = None
    if episodes and usage["cost"] is not None:
        cost_each = round(usage["cost"] / len(episodes), _COST_DECIMALS)
    return {"usage": usage, "cost_each": cost_each}


def score_slices(episodes: Sequence[SavedEpisode], k: int, checks: CheckFamilies, overall: Record) -> Record:
    """Return the figures for each value of each of `SLICES`. `overall` has those of all the episodes."""
    by_field = {}
    for field in SLICES:
        slices = _by_kind(episodes) if field == "kind" else group_by(episodes, attrgetter(f"row.{field}"))
        if len(slices) == 1:
            by_field[field] = {str(value): overall for value in slices}
        else:
            by_field[field] = {str(value): score(slices[value], k, checks) for value in sorted(slices)}
    return by_field


def _by_kind(episodes: Sequence[SavedEpisode]) -> dict[str, list[SavedEpisode]]:
    """Group the episodes by kind. A kind that two families have is split, and named with the family."""
    slices = {}
    for kind, same_kind in group_by(episodes, attrgetter("row.kind")).items():
        by_family = group_by(same_kind, attrgetter("row.family"))
        if len(by_family) == 1:
            slices[kind] = same_kind
        else:
            slices |= {f"{kind}, {family}": same_family for family, same_family in by_family.items()}
    return slices


def figures_by_facet(episodes: Sequence[SavedEpisode]) -> Iterator[Record]:
    """Yield the means of each tier's own figures, by its tasks' kind and by each of their facets."""
    groups: dict[tuple[str, str, str], list[SavedEpisode]] = defaultdict(list)
    for episode in episodes:
        verdict = episode.row.verdict
        if not (verdict and verdict.figures):
            continue
        facets = {"kind": episode.row.kind, **(verdict.facets or {})}
        for facet, value in facets.items():
            groups[episode.row.tier, facet, value].append(episode)
    for (tier, facet, value), group in sorted(groups.items()):
        yield {
            "tier": tier,
            "by": facet,
            "group": value,
            "episodes": len(group),
            "solved": _count_solved(group),
            "figures": _mean_figures(group),
        }


def spreads(episodes: Sequence[SavedEpisode]) -> Iterator[Record]:
    """Yield the least and greatest of each figure, for each task that has figures and several tries."""
    graded = [episode for episode in episodes if episode.is_graded]
    for task_name, tries in sorted(_tries_by_task(graded).items()):
        figures = _figure_values(tries)
        if len(tries) < 2 or not figures:
            continue
        figures = {"reward": _rewards(tries), **figures}
        ranges = {name: [min(values), max(values)] for name, values in figures.items()}
        yield {"task": task_name, "tier": tries[0].row.tier, "tries": len(tries), "ranges": ranges}


def solved_share(tries: Tries) -> float:
    return _count_solved(tries) / len(tries)


def estimate_record(estimate: Estimate) -> Record:
    """Return an estimate as `report.json` has it."""
    return {name: round(number, _DECIMALS) for name, number in estimate._asdict().items()}


def _estimate(
    clusters: Sequence[Sequence[Tries]], value_of: Callable[[Tries], float], least_tries: int = 1
) -> Record | None:
    """Return the mean value of the tasks that have enough tries, or None if no task has."""
    values = []
    for cluster in clusters:
        cluster_values = [value_of(tries) for tries in cluster if len(tries) >= least_tries]
        if cluster_values:
            values.append(cluster_values)
    if not values:
        return None
    return estimate_record(estimate_share(values)) | {"tasks": sum(map(len, values))}


def _built_share(graded: Sequence[SavedEpisode]) -> float | None:
    """Return the share that passed the first gate, among the episodes whose family has gates."""
    built = []
    for episode in graded:
        verdict = episode.row.verdict
        if verdict and verdict.gates:
            first_gate = next(iter(verdict.gates.values()))
            built.append(1 if first_gate else 0)
    return _mean(built)


def _check_shares(graded: Sequence[SavedEpisode], checks: CheckFamilies) -> dict[str, float | None]:
    """Return the share that passed each check, among the episodes of that check's family."""
    by_family = defaultdict(list)
    for episode in graded:
        by_family[episode.row.family].append(_passed_checks(episode))
    return {
        name: _mean([passed.get(name, 0) for passed in by_family[family]]) for name, family in checks.items()
    }


def _passed_checks(episode: SavedEpisode) -> dict[str, float]:
    """Return the share of the episode's pieces that passed each check. A failed gate passes none."""
    assert episode.row.verdict
    verdicts = list(episode.row.pieces.values()) or [episode.row.verdict]
    piece_share = 1 / len(verdicts)
    passed: dict[str, float] = defaultdict(float)
    for verdict in verdicts:
        for name, check in verdict.checks.items():
            if check.passed:
                passed[name] += piece_share
    return passed


def _mean_figures(episodes: Sequence[SavedEpisode]) -> dict[str, float | None]:
    return {name: _mean(values) for name, values in _figure_values(episodes).items()}


def _figure_values(episodes: Sequence[SavedEpisode]) -> dict[str, list[float]]:
    """Return the values that the episodes have for each of their verdicts' own figures."""
    values: dict[str, list[float]] = {}
    for episode in episodes:
        verdict = episode.row.verdict
        if verdict and verdict.figures:
            for name, value in verdict.figures.items():
                values.setdefault(name, []).append(value)
    return values


def _tries_by_task(graded: Iterable[SavedEpisode]) -> dict[str, Tries]:
    return group_by(graded, lambda episode: episode.task_name)


def _count_solved(episodes: Sequence[SavedEpisode]) -> int:
    return len([episode for episode in episodes if episode.row.solved])


def _rewards(tries: Tries) -> list[float]:
    return [episode.row.reward or 0 for episode in tries]


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), _DECIMALS) if values else None


def _total(values: Sequence[float | None]) -> float | None:
    """Return the sum, or None if any value is not known."""
    if None in values:
        return None
    return round(sum(value or 0 for value in values), _COST_DECIMALS)
