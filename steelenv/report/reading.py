"""Reads one run's manifest and rows. What cannot be read is named in `losses`, and the rest is kept."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from steelenv.errors import InputError
from steelenv.records import Record, Stored, checked, parse, require_format
from steelenv.report.conditions import ScoredSettings
from steelenv.report.notices import abridge
from steelenv.report.runs import SavedEpisode, SavedRun, ShardPlace
from steelenv.runner.results.folder import RESULTS
from steelenv.runner.results.manifest import FORMAT, MANIFEST
from steelenv.runner.results.rows import Row


class _PlanSettings(ScoredSettings):
    repeats: int = 1
    sample: int | None = None
    ids: list[str] | None = None
    shard: Annotated[str, Field(pattern=r"^\d{1,4}/\d{1,4}$")] | None = None


class _Plan(Stored):
    """The fields of `run.json` that say which episodes the run should have."""

    settings: _PlanSettings
    partial: bool
    tasks: list[str]


def read_run(path: Path, losses: list[str]) -> SavedRun | None:
    """Return the run in a folder, or None if its format is one that this steelenv does not know."""
    run = SavedRun(path)
    try:
        manifest = parse(run.read(MANIFEST), path / MANIFEST, allow_nan=True)
        try:
            require_format(manifest, FORMAT, path / MANIFEST, oldest=1)
        except InputError as error:
            losses.append(f"{error}. The run is left out.")
            return None
        _apply_manifest(run, manifest)
    except (InputError, OSError) as error:
        losses.append(f"{error}. So it is not known whether the run is whole.")

    row_losses = _load_episodes(run)
    losses.extend(row_losses)
    # Fresh tasks may be far easier or harder than frozen ones, so they get a row of their own.
    if run.is_climb:
        run.conditions["tasks"] = "climbed"
    elif any(episode.row.level and episode.row.split == "train" for episode in run.episodes):
        run.conditions["tasks"] = "fresh"
    absent = (run.planned or 0) - len(run.episodes)
    if absent > 0:
        if not run.is_partial and not row_losses:
            losses.append(f"{path / RESULTS}: the run was whole, but has lost {absent} of its rows.")
        run.is_partial = True
    return run


def _apply_manifest(run: SavedRun, manifest: Record) -> None:
    plan = checked(_Plan, manifest, run.path / MANIFEST)
    run.settings = manifest["settings"]
    run.repeats = plan.settings.repeats
    run.planned = len(plan.tasks) * run.repeats
    run.is_partial = plan.partial
    run.task_ids = plan.tasks
    if plan.settings.sample:
        run.selection = "sample"
    elif plan.settings.ids:
        run.selection = "ids"
    run.conditions = plan.settings.conditions()
    if plan.settings.shard:
        number, count = plan.settings.shard.split("/")
        run.shard = ShardPlace(number=int(number), count=int(count))
        run.conditions.pop("base_url", None)  # Each shard may have a server of its own.


def _load_episodes(run: SavedRun) -> list[str]:
    """Fill in the run's episodes, and return the notices of the rows that are left out."""
    try:
        lines = run.read(RESULTS).splitlines(keepends=True)
    except (InputError, OSError) as error:
        return [str(error)]
    file = run.path / RESULTS
    episodes: dict[tuple[str, int], SavedEpisode] = {}
    losses = []
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        place = f"{file}: line {number}"
        try:
            row = _parse_row(text, place)
        except InputError as error:
            losses.append(f"{error}. It is left out.")
            continue
        episode = SavedEpisode(run=run, row=row, line=number)
        if (row.task_id, row.repeat) in episodes:
            losses.append(f"{place}: {episode.name} has an earlier row, which is left out.")
        episodes[row.task_id, row.repeat] = episode
    run.episodes = list(episodes.values())
    return abridge(losses)


def _parse_row(text: bytes, place: str) -> Row:
    try:
        record = parse(text, place, allow_nan=True)
    except InputError:
        if text.endswith((b"\n", b"\r")):
            raise
        raise InputError(f"{place}: the last row is half written") from None
    return Row.read(record, place)
