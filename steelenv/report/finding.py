"""Finds the runs, and Inspect's logs, in the folders that a user names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from steelenv.report.logs import is_log, unpack_log
from steelenv.report.reading import read_run
from steelenv.report.runs import SavedRun
from steelenv.runner.results.folder import EPISODES, RESULTS, TASKS
from steelenv.runner.results.manifest import MANIFEST


def read_runs(folders: Iterable[Path], losses: list[str]) -> list[SavedRun]:
    """Return each run once. A folder may be a run, or have runs or Inspect's logs anywhere below it.

    `losses` gets a line for anything that is left out, so it stays empty only if every row was read.
    """
    runs: dict[Path, SavedRun | None] = {}  # by resolved path
    links: list[Path] = []
    for folder in folders:
        if not (folder.is_dir() or is_log(folder)):
            losses.append(f"{folder}: there is no such folder")
            continue
        earlier_losses = len(losses)
        paths = list(_find_runs(folder, links))
        for path in paths:
            if path.resolve() not in runs:
                runs[path.resolve()] = _read_run_or_log(path, losses)
        has_run = any(runs[path.resolve()] for path in paths)
        if not has_run and len(losses) == earlier_losses:
            losses.append(f"{folder}: it holds no run, for it has no {RESULTS} and no log of our task")
    for link in links:
        if any(path.resolve() not in runs for path in _find_runs(link, [])):
            losses.append(f"{link}: it is a link, so its runs are left out; name it to have them reported")
    # Two copies of one log unpack to one folder.
    distinct = {run.path: run for run in runs.values() if run}
    return list(distinct.values())


def _find_runs(parent: Path, links: list[Path]) -> Iterator[Path]:
    """Yield each run and log at or below a path. A link could lead anywhere, so it only goes in `links`."""
    if is_log(parent):
        yield parent
        return
    is_run = (parent / RESULTS).exists() or (parent / MANIFEST).exists()
    if is_run:
        yield parent
    for child in sorted(parent.iterdir()):
        is_part_of_run = is_run and child.name in (TASKS, EPISODES)
        if child.name.startswith(".") or is_part_of_run:
            continue
        if not (child.is_dir() or is_log(child)):
            continue
        if child.is_symlink():
            links.append(child)
        else:
            yield from _find_runs(child, links)


def _read_run_or_log(path: Path, losses: list[str]) -> SavedRun | None:
    if not is_log(path):
        return read_run(path, losses)
    log = unpack_log(path, losses)
    if log is None:
        return None
    run = read_run(log.folder, losses)
    if run:
        run.source = path
        run.conditions |= log.conditions
    return run
