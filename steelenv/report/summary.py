"""Gathers the whole report as the plain data of `report.json`. Every other form is made from that."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version

from steelenv.errors import printable
from steelenv.records import Record
from steelenv.report import audit, caveats, early_stops, scores
from steelenv.report.efficiency import cost_order, efficiency, frontier, solves_everything
from steelenv.report.errata import Errata, apply_errata
from steelenv.report.leaderboard import LeaderboardRow, leaderboard_rows, name_tasks
from steelenv.report.pairs import compare_rows, compare_tiers
from steelenv.report.reaches import reach_order, reaches
from steelenv.report.runs import SavedEpisode, SavedRun
from steelenv.report.statistics import saturation

FORMAT = 2
_WITHOUT_MODE = ("rounding", "unlabelled")
"""A failure that has no mode is counted under one of these headings, which is also its cause."""


def summarise(
    runs: Sequence[SavedRun], errata: Mapping[str, Errata], k: int | None, notices: Sequence[str]
) -> Record:
    """Return the report. `notices` are those of reading and labelling, and `k` is the user's, if any."""
    episodes = [episode for run in runs for episode in run.episodes]
    name_tasks(episodes)
    applied_errata = apply_errata(episodes, errata)
    checks = _check_families(episodes)
    standings = [(row, _leaderboard_entry(row, k, checks)) for row in leaderboard_rows(episodes)]
    standings.sort(key=lambda standing: _rank(standing[1]))
    reaches_by_name = {row.name: list(reaches(row)) for row, _ in standings}
    if _are_climbs_of_one_tier(runs, reaches_by_name):
        standings.sort(key=lambda standing: reach_order(reaches_by_name[standing[0].name][0]))
    rows = [row for row, _ in standings]
    entries = [entry for _, entry in standings]
    failures = _count_failures(episodes)
    all_notices = [
        *caveats.partial_runs(runs),
        *caveats.setup_faults(entries),
        *caveats.mixtures(episodes),
        *caveats.subsets(entries),
        *caveats.unequal_tasks(rows),
        *caveats.gaps_in_scores(entries),
        *caveats.errata_effects(applied_errata),
        *notices,
    ]
    return {
        "format": FORMAT,
        "steelenv": version("steelenv"),
        "notices": [printable(notice) for notice in all_notices],
        "runs": [_run_entry(run) for run in runs],
        "errata": applied_errata,
        "leaderboard": entries,
        "reach": sorted((reach for row in rows for reach in reaches_by_name[row.name]), key=reach_order),
        "frontier": frontier(entries),
        "pairs": list(compare_rows(rows)),
        "tier_pairs": [pair for row in rows for pair in compare_tiers(row)],
        "modes": [_mode_entry(heading, count) for heading, count in _commonest_first(failures).items()],
        "saturation": _saturation_entries(failures),
        "audit": {"agreements": audit.agreements(episodes), "rounding": audit.roundings(episodes)},
    }


def _check_families(episodes: Sequence[SavedEpisode]) -> scores.CheckFamilies:
    checks = {}
    for episode in episodes:
        if episode.row.verdict:
            for name in episode.row.verdict.checks:
                checks[name] = episode.row.family
    return checks


def _run_entry(run: SavedRun) -> Record:
    return {
        "folder": run.name,
        "episodes": len(run.episodes),
        "planned": run.planned,
        "partial": run.is_partial,
        "system": run.settings.get("system"),
    }


def _leaderboard_entry(row: LeaderboardRow, k: int | None, checks: scores.CheckFamilies) -> Record:
    first, scored = row.episodes[0], row.scored
    runs = list(dict.fromkeys(episode.run for episode in row.episodes))
    if k is None:
        k = max(min(run.repeats for run in runs), 1)
    overall = scores.score(scored, k, checks)
    failures = _commonest_first(_count_failures(scored))
    budgets = {episode.row.budget for episode in row.episodes}
    return {
        "name": row.name,
        "model": first.row.model,
        "harness": first.row.harness,
        "effort": first.row.effort,
        "budget": first.row.budget if len(budgets) == 1 else None,
        "settings": first.run.conditions,
        "task_versions": {episode.row.family: episode.version for episode in row.episodes},
        "isolation": sorted({episode.row.isolation for episode in row.episodes}),
        "runs": [run.name for run in runs],
        "partial": any(run.is_partial or run.lacks_shards for run in runs),
        "subset": _subset(runs),
        "withdrawn": len(row.episodes) - len(scored),
        "overall": overall | scores.spending(row.episodes),  # A withdrawn task was still paid for.
        "efficiency": efficiency(scored),
        "by": scores.score_slices(scored, k, checks, overall),
        "groups": list(scores.figures_by_facet(scored)),
        "spreads": list(scores.spreads(scored)),
        "modes": failures,
        "causes": _count_causes(failures),
        "early_stops": early_stops.count_causes(scored),
    }


def _subset(runs: Sequence[SavedRun]) -> Record | None:
    """Return how a row's tasks were chosen and how many they are, unless it has all that its filters give."""
    selections = {run.selection for run in runs} - {None}
    if not selections:
        return None
    task_ids = {task_id for run in runs for task_id in run.task_ids}
    return {"by": "sample" if "sample" in selections else "ids", "tasks": len(task_ids)}


def _rank(entry: Record) -> tuple[bool, float, list[float], float, str]:
    """Return the key that sorts the leaderboard by pass@1, reward and name. A row with no score is last.

    Rows that solve everything go by what a right piece cost them. Samples and lists of ids come after the
    others, so that a few lucky tasks cannot take the lead.
    """
    overall = entry["overall"]
    if overall["pass@1"] is None:
        return True, math.inf, [], math.inf, entry["name"]
    costs = cost_order(entry) if solves_everything(entry) else []
    is_subset = entry["subset"] is not None
    return is_subset, -overall["pass@1"]["value"], costs, -overall["reward"]["value"], entry["name"]


def _are_climbs_of_one_tier(runs: Sequence[SavedRun], reaches_by_name: Mapping[str, list[Record]]) -> bool:
    """Return whether the rows can be ranked by reach, since each has one, and all are of the same tier."""
    tiers = {tuple(reach["tier"] for reach in own) for own in reaches_by_name.values()}
    return all(run.is_climb for run in runs) and len(tiers) == 1 and len(tiers.pop()) == 1


def _count_failures(episodes: Iterable[SavedEpisode]) -> Counter[str]:
    """Count the failures that are scored, by their labels' headings."""
    return Counter(episode.label.heading for episode in episodes if episode.label and not episode.erratum)


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    headings = sorted(counts, key=lambda heading: (-counts[heading], heading))
    return {heading: counts[heading] for heading in headings}


def _count_causes(failures: Mapping[str, int]) -> dict[str, int]:
    """Return a count for every cause, so that all rows have the same columns."""
    causes = [mode.cause for mode in early_stops.all_modes().values()]
    counts = dict.fromkeys([*causes, *_WITHOUT_MODE], 0)
    for heading, count in failures.items():
        counts[_cause_of(heading)] += count
    return counts


def _cause_of(heading: str) -> str:
    if mode := early_stops.all_modes().get(heading):
        return mode.cause
    if heading in _WITHOUT_MODE:
        return heading
    return "unlabelled"  # No installed family has this mode.


def _mode_entry(heading: str, count: int) -> Record:
    mode = early_stops.all_modes().get(heading)
    return {
        "code": heading,
        "name": mode.name if mode else "",
        "cause": _cause_of(heading),
        "episodes": count,
    }


def _saturation_entries(failures: Counter[str]) -> list[Record]:
    left_out = {*_WITHOUT_MODE, *early_stops.MODES}  # They say nothing of what the model got wrong.
    modes = Counter({heading: count for heading, count in failures.items() if heading not in left_out})
    return [{"failures": drawn, "modes": round(expected, 3)} for drawn, expected in saturation(modes)]
