"""The suite's marks, options and shared fixtures. docs/development.md says which run holds which tests."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

import steelenv
from steelenv.families.modelling.trials import HEADINGS
from steelenv.oracle.mutants import MUTANTS
from steelenv.plugin.matrix import Matrix

MARKS = {
    "quick": "it is also in `pytest -m quick`",
    "slow": "it runs only with --every-task, or when -m names this mark, as CI does",
    "release": "it runs only with --every-task, as in `tox -e release`, or when -m names this mark",
    "snapshot": "it uses the `snapshot` fixture, and gets this mark by that",
}
MIN_PIECES = 3
"""A run of the whole suite fails if it tried some mutant on fewer pieces."""

settings.register_profile(
    "suite", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("suite"), max_examples=1000, derandomize=False)
settings.load_profile("suite")


def pytest_addoption(parser):
    parser.addoption(
        "--every-task", action="store_true", help="also run the tests that are marked `slow` or `release`"
    )


def pytest_configure(config):
    os.environ.setdefault("STEELENV_CACHE", str(config.rootpath / ".sheet_cache"))
    os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"  # `datasets` would report each load to its makers.
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    min_pieces = MIN_PIECES if runs_whole_suite(config) else 0
    config.pluginmanager.register(Matrix(MUTANTS, HEADINGS, min_pieces=min_pieces), "steelenv-matrix")


def runs_whole_suite(config):
    """Return whether no path, folder or option narrows the run."""
    if config.args_source == pytest.Config.ArgsSource.ARGS or config.invocation_params.dir != config.rootpath:
        return False
    filters = ("keyword", "markexpr", "deselect", "ignore", "ignore_glob", "lf", "stepwise")
    dry_runs = ("collectonly", "setuponly")
    return not any(config.getoption(name, None) for name in (*filters, *dry_runs))


def pytest_ignore_collect(collection_path, config):
    """Under `-m quick` or `-m snapshot`, pass over a file of tests that nowhere has that word.

    Some files take seconds to import, for libraries that only their own tests need.
    """
    mark = config.option.markexpr
    is_candidate = mark in ("quick", "snapshot") and collection_path.match("test_*.py")
    if is_candidate and mark not in collection_path.read_text(encoding="utf-8"):
        return True
    return None  # False would overrule --ignore


def pytest_itemcollected(item):
    if "snapshot" in getattr(item, "fixturenames", ()):
        item.add_marker("snapshot")


def pytest_collection_modifyitems(config, items):
    """Leave out the tests that are marked `slow` or `release`, unless they are asked for."""
    if config.option.every_task:
        return
    unwanted = {mark for mark in ("slow", "release") if mark not in config.option.markexpr}
    kept, left_out = [], []
    for item in items:
        # A slow test may have cases that only a release runs.
        mark = item.get_closest_marker("release") or item.get_closest_marker("slow")
        if mark and mark.name in unwanted:
            left_out.append(item)
        else:
            kept.append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.fixture
def read(tmp_path):
    """Return a function that reads NC1 text or bytes through a real file."""

    def read(content, name="piece.nc1"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return steelenv.read_nc1(path)

    return read


class OneFileEach(SingleFileSnapshotExtension):
    """Each snapshot has a file of its own, so that no two xdist workers ever write the same one."""

    file_extension = "txt"
    _write_mode = WriteMode.TEXT

    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parent / "snapshots" / Path(test_location.filepath).stem)


@pytest.fixture
def snapshot(snapshot):
    return snapshot.use_extension(OneFileEach)
