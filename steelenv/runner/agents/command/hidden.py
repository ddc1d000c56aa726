"""Finds the files on this machine that give a task away: copies of steelenv, its cache, runs and jobs."""

import json
import os
import site
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from steelenv.jobs.cache import cache_folder
from steelenv.runner.agents.command.confinement import TEMPORARY_PREFIX
from steelenv.runner.results.folder import RESULTS, RUNS
from steelenv.runner.results.manifest import MANIFEST
from steelenv.sandbox.grants import PACKAGE, family_paths, package_folders

CLONE_ENTRIES = (
    *(".git", ".tox", ".hypothesis", ".*_cache", "benchmarks", "build", "dist", "docs", "oracle"),
    *("snapshots", "steelenv", "steelenv_verifiers", "steelenv*.whl", "test_runner", "test_tasks"),
    "test_verifier",
)
"""These are hidden in a clone. The rest of it stays, since a user's environment and agent may lie there."""
_MARKS_OF_KEYS = (
    {MANIFEST, RESULTS},  # a run
    {"report.json", "report.md"},  # a report
    {"task.json", "prompt.md"},  # what `steelenv show` writes
    {"steelenv-job.json"},  # a generated job
    {"train-00000.parquet"},  # an export
)
"""A folder that has all the files of one of these holds keys."""
_MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_ANY_COPY = "*teelenv*"
"""In a folder of packages, this finds either capital, and pip's leftover "~teelenv"."""
_USUAL_ENVIRONMENTS = (
    *(".conda/envs/*", ".local", ".local/share/pipx/venvs/*", ".local/share/uv/tools/*"),
    *(".pyenv/versions/*", ".virtualenvs/*", "*conda*/envs/*", "*forge*/envs/*"),
)
_INSTALLERS_COPIES = (".cache/pip/wheels/*/*/*/*/steelenv*", ".cache/uv/archive-v0/*/steelenv")
"""These patterns and those of the environments start at the user's home."""
_SEARCH_DEPTH = 3
_MOST_FOLDERS_SEARCHED = 1000
"""So far is searched from each starting place, before each episode. A whole disk would take minutes."""


def installed_copies() -> set[Path]:
    """Return the paths of this steelenv, of its families and its cache, and of other Pythons' copies."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (`Path.home` raises for a user who has none)
    environments = {Path(sys.prefix), Path(sys.base_prefix), Path("/usr"), Path("/usr/local")}
    environments |= {Path(folder).parent for folder in os.get_exec_path()}
    environments.update(_matches(home, _USUAL_ENVIRONMENTS))

    found = {PACKAGE, *family_paths(), *_clone_entries(PACKAGE.parent), *_caches()}
    found.update(_matches(home, _INSTALLERS_COPIES))
    for folder in (*package_folders(), Path(site.getusersitepackages())):
        found.update(_copies_among_packages(folder))
    for environment in environments:
        found.update(_copies_in_environment(environment))
    return _resolved(found)


def keys_nearby(start_folder: Path, own: Iterable[Path]) -> set[Path]:
    """Return this run's own folders, and whatever holds keys near them or in the usual places."""
    found = _resolved({*own, start_folder / RUNS})
    places = {start_folder, start_folder.parent, *(path.parent for path in found), *temporary_folders()}
    for place in _resolved({*places, Path(os.path.expanduser("~"))}):  # noqa: PTH111
        found |= _resolved(_search(place))
    return found


def temporary_folders() -> set[Path]:
    """Return the folders in which any process of steelenv's may keep its jobs and its episodes."""
    return _resolved({Path(tempfile.gettempdir()), Path("/tmp")})


def _search(place: Path) -> Iterator[Path]:
    """Yield what holds keys in a folder and beneath it, the nearest first."""
    temporary = temporary_folders()
    waiting = deque([place])
    for _ in range(_MOST_FOLDERS_SEARCHED):
        if not waiting:
            return
        folder = waiting.popleft()
        try:
            with os.scandir(folder) as entries:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            continue
        if folder.name == RUNS or any(marks <= is_folder.keys() for marks in _MARKS_OF_KEYS):
            yield folder
            continue
        if _MARKS_OF_AN_ENVIRONMENT & is_folder.keys():
            yield from _copies_in_environment(folder)
            continue
        if PACKAGE.name in is_folder:
            yield from _clone_entries(folder)
            yield from _copies_among_packages(folder) if _is_copy(folder / PACKAGE.name) else ()
        is_passed_over = folder != place and folder.name.startswith((".", "node_modules"))
        if len(folder.parts) - len(place.parts) < _SEARCH_DEPTH and not is_passed_over:
            names = [name for name in sorted(is_folder) if is_folder[name]]
            if folder in temporary:  # The confinement hides ours there, whatever they hold.
                names = [name for name in names if not name.startswith(TEMPORARY_PREFIX)]
            waiting.extend(folder / name for name in names)


def _caches() -> set[Path]:
    """Return the cache, and the usual one too if the user has named another."""
    from platformdirs import user_cache_path

    caches = {user_cache_path("steelenv"), cache_folder()}
    if named := os.environ.get("STEELENV_CACHE"):
        caches.add(Path(named))
    if sys.pycache_prefix:
        caches.add(Path(sys.pycache_prefix))
    return caches


def _copies_in_environment(environment: Path) -> Iterator[Path]:
    for folder in _matches(environment, ["lib*/python*/*-packages"]):
        yield from _copies_among_packages(folder)


def _copies_among_packages(folder: Path) -> Iterator[Path]:
    """Yield steelenv's entries in a folder of packages, and the clone or the wheel that they came from."""
    if _is_clone(folder):  # It may be on `sys.path`, and its user's own files may have any name.
        yield from _clone_entries(folder)
        return
    for entry in _matches(folder, [_ANY_COPY]):
        yield entry
        with suppress(OSError, ValueError, KeyError, TypeError):
            url = urlsplit(json.loads((entry / "direct_url.json").read_bytes())["url"])
            if url.scheme == "file":
                source = Path(unquote(url.path))
                yield from [source] if source.is_file() else _clone_entries(source)


def _is_copy(folder: Path) -> bool:
    return os.path.isdir(folder / "families") and os.path.isdir(folder / "contract")  # noqa: PTH112


def _is_clone(folder: Path) -> bool:
    return _is_copy(folder / PACKAGE.name) and os.path.isfile(folder / "pyproject.toml")  # noqa: PTH113


def _clone_entries(folder: Path) -> Iterator[Path]:
    """Yield what is hidden in a clone, and in git's other working trees of it."""
    if not _is_clone(folder):
        return
    repository = folder / ".git"
    with suppress(OSError, ValueError):
        if repository.is_file():  # In a linked working tree it says where the repository is.
            linked = folder / repository.read_text().removeprefix("gitdir:").strip()
            repository = linked.parents[1] if linked.parent.name == "worktrees" else linked
    yield repository
    trees = {folder, repository.parent}
    for pointer in _matches(repository, ["worktrees/*/gitdir"]):
        with suppress(OSError, ValueError):
            trees.add((pointer.parent / pointer.read_text().strip()).parent)
    for tree in filter(_is_clone, trees):
        yield from _matches(tree, CLONE_ENTRIES)


def _matches(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        with suppress(OSError):
            yield from folder.glob(pattern)


def _resolved(paths: Iterable[Path]) -> set[Path]:
    """Return the real paths. Unlike `Path.resolve`, this does not raise for a loop of links."""
    return {Path(os.path.realpath(path)) for path in paths}
