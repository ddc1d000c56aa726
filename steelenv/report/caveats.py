"""Writes the notices that say where a report's figures could mislead."""

from collections.abc import Iterator, Sequence

from steelenv.records import Record
from steelenv.report.early_stops import setup_warnings
from steelenv.report.grouping import group_by
from steelenv.report.leaderboard import LeaderboardRow, is_named_by_digest
from steelenv.report.notices import plural
from steelenv.report.runs import SavedEpisode, SavedRun

_MOST_UNMET = 5
"""A notice names only so many of the tasks that errata list in vain, to stay readable."""


def partial_runs(runs: Sequence[SavedRun]) -> Iterator[str]:
    for run in runs:
        if run.is_partial and run.is_climb:
            yield f"{run.name} is partial: its climb was stopped after {len(run.episodes)} episodes."
        elif run.is_partial:
            yield f"{run.name} is partial: it has {len(run.episodes)} of {run.planned} episodes."


def setup_faults(entries: Sequence[Record]) -> Iterator[str]:
    """Yield a notice for each cause of early stops that looks like the set-up of a row's server."""
    for entry in entries:
        episodes = entry["overall"]["graded"] + entry["overall"]["errors"]
        for warning in setup_warnings(entry["early_stops"], episodes):
            yield f"{entry['name']}: {warning}"


def subsets(entries: Sequence[Record]) -> Iterator[str]:
    if len({entry["subset"] is None for entry in entries}) > 1:
        yield "Rows of a sample, or of listed tasks, are ranked among themselves, below the others."


def mixtures(episodes: Sequence[SavedEpisode]) -> Iterator[str]:
    """Yield a notice for each mix of families, of task versions, of tasks with one id, or of graders."""
    by_family = group_by(episodes, lambda episode: episode.row.family)
    if len(by_family) > 1:
        yield f"The overall figures mix the {' and '.join(sorted(by_family))} families. Read them by tier."
    for family, same_family in by_family.items():
        versions = sorted({episode.version for episode in same_family})
        if len(versions) > 1:
            named = " and ".join(versions)
            yield f"The runs have {named} of the {family} tasks, whose scores cannot be compared."
    shared_ids = sorted({episode.row.task_id for episode in episodes if is_named_by_digest(episode)})
    if shared_ids:
        example = f"{shared_ids[0]} ({len(shared_ids)} in all)"
        yield f"The runs have different tasks under one id, as with {example}."
    graders = sorted({str(episode.row.versions.get("steelenv")) for episode in episodes})
    if len(graders) > 1:
        yield f"They were graded by steelenv {' and '.join(graders)}; `steelenv regrade` mends that."


def unequal_tasks(rows: Sequence[LeaderboardRow]) -> Iterator[str]:
    task_sets = {frozenset(episode.task_name for episode in row.scored) for row in rows}
    if len(task_sets) > 1 and any(row.episodes[0].run.is_climb for row in rows):
        yield "A climb seeks the tasks that are solved half the time. Compare climbs by reach, not by pass@1."
    elif len(task_sets) > 1:
        yield "The rows of the leaderboard are not all of the same tasks. Compare them in pairs."


def gaps_in_scores(entries: Sequence[Record]) -> Iterator[str]:
    """Yield a notice for each row of the leaderboard that has errors, or tasks with too few tries."""
    for entry in entries:
        name, overall = entry["name"], entry["overall"]
        errors = overall["errors"]
        if errors:
            episodes = overall["graded"] + errors
            low, high = overall["solved"] / episodes, (overall["solved"] + errors) / episodes
            yield (
                f"{name}: {errors} of {episodes} episodes are errors, and not scored. "
                f"With them, it solved between {low:.1%} and {high:.1%}."
            )
        counted = overall["pass@k"]["tasks"] if overall["pass@k"] else 0
        if counted < overall["tasks"]:
            left_out = f"{overall['tasks'] - counted} of {overall['tasks']} tasks"
            yield f"{name}: pass@k and pass^k leave out {left_out}, with under {overall['k']} graded tries."


def errata_effects(applied: Sequence[Record]) -> Iterator[str]:
    """Yield what each list of errata did. `applied` is what `apply_errata` gave."""
    users_lists = applied[1:]  # Our own list is for every run, so it may well name other tasks.
    for errata in users_lists:
        if errata["unmet"]:
            unmet = ", ".join(errata["unmet"][:_MOST_UNMET])
            yield f"Errata ({errata['list']}) name tasks that no run has: {unmet}."
    for errata in applied:
        count = len(errata["withdrawn"])
        if count:
            name = f"{errata['list']}, version {errata['version']}"
            yield f"Errata ({name}) take {count} {plural('task', count)} out of scoring."
