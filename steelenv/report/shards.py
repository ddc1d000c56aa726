"""Notices a shard that is missing from a set."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from steelenv.report.notices import plural
from steelenv.report.runs import SavedRun
from steelenv.runner.results.settings import Settings

_OWN_SETTINGS = ("shard", "base_url", "price", "repeats")
"""The shards of one run differ in no setting but these. Each may have its own server, or its own resume."""
_MOST_NAMED = 20
"""A notice names only so many shards, to stay readable."""


def mark_missing_shards(runs: Iterable[SavedRun]) -> list[str]:
    """Set `lacks_shards` on each run of an incomplete set, and return a notice for each such set."""
    shard_sets: dict[tuple[str, int], list[SavedRun]] = defaultdict(list)
    for run in runs:
        if run.shard:
            shard_sets[_shared_settings(run), run.shard.count].append(run)
    notices = []
    for (_, count), shards in shard_sets.items():
        present = {run.shard.number for run in shards if run.shard}
        absent = [f"{number}/{count}" for number in range(1, count + 1) if number not in present]
        if not absent:
            continue
        for run in shards:
            run.lacks_shards = True
        names = ", ".join(absent[:_MOST_NAMED])
        if len(absent) > _MOST_NAMED:
            names += ", ..."
        model = shards[0].settings.get("model")
        notices.append(f"The run of {model} is partial: it lacks {plural('shard', len(absent))} {names}.")
    return notices


def _shared_settings(run: SavedRun) -> str:
    """Return the settings that all shards of a set have. They are text, since a value may be unhashable.

    A shard of an older format lacks some settings, and is of one set with a newer one that has the defaults.
    """
    settings = asdict(Settings(model="", harness="", isolation="", budget=None, steelenv="")) | run.settings
    shared = {name: value for name, value in settings.items() if name not in _OWN_SETTINGS}
    return json.dumps(shared, sort_keys=True)
