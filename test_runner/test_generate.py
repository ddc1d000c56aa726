"""`steelenv generate` and `steelenv show`, and a generated folder as a project."""

import csv
import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from steelenv import load_tasks, read_nc1
from steelenv.command import main
from steelenv.families.modelling import folders
from steelenv.jobs.generator.package import Package
from steelenv.jobs.likeness import geometry
from steelenv.jobs.manifest import MANIFEST

FLAGS = ["generate", "--seed", "31415926", "--bays", "3"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "seed 31415926"
    assert main([*FLAGS, "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def fresh(original, tmp_path):
    return shutil.copytree(original, tmp_path / "train" / "a")


def test_the_same_seed_gives_the_same_bytes(original, tmp_path):
    """In another process, with other hashes and the plainest arithmetic."""
    environment = os.environ | {"PYTHONHASHSEED": "7", "OPENBLAS_CORETYPE": "Nehalem"}
    command = [sys.executable, "-m", "steelenv", *FLAGS, "--out", tmp_path]
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    assert contents(tmp_path) == contents(original)
    assert "Drawing: 100%" in done.stderr


def test_a_shop_gets_nc1_files_sheets_and_a_bill_that_agree(original):
    pieces = {path.stem: read_nc1(path) for path in original.glob("nc1/*")}
    assert {path.stem for path in original.glob("parts/*.pdf")} == set(pieces)
    billed = Counter()
    for row in csv.DictReader((original / "bill.csv").read_text().splitlines()):
        billed[row["MARK"]] += int(row["QTY"]) * (row["MARK"] in pieces)
    assert +billed == {mark: piece.quantity for mark, piece in pieces.items()}


def test_nothing_gives_away_the_seed(original):
    assert not any(b"31415926" in bytes(name) + content for name, content in contents(original).items())
    assert not any("31415926" in task.id + task.prompt(32) for task in load_tasks(project=original))


def test_its_tasks_are_for_training_in_every_tier(original):
    tasks = load_tasks(project=original)
    assert {task.split for task in tasks} == {"train"}
    assert len({task.tier for task in tasks}) == 10
    assert len({task.id for task in tasks}) == len(tasks)
    assert load_tasks(tier="H3", project=original) == [task for task in tasks if task.tier == "H3"]


def test_a_piece_with_a_benchmark_tasks_geometry_gets_no_task(original, monkeypatch):
    (piece,) = load_tasks(tier="H3", project=original)[0].pieces
    monkeypatch.setattr(folders, "held_out", lambda: {geometry(piece)})
    assert not any(piece in task.pieces[: task.brief.members] for task in load_tasks(project=original))


def test_a_folder_of_jobs_is_one_project(original, fresh):
    shutil.copytree(fresh, fresh.with_name("b"))
    shutil.copy(next(fresh.glob("nc1/*")), fresh.parent)
    tasks = load_tasks(project=fresh.parent)
    assert len({task.id for task in tasks}) == 2 * len(load_tasks(project=original)) + 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:100], "cannot be read as a generated job's manifest"),
        (
            lambda text: text.replace('"format": 1', '"format": 2'),
            "its format is 2, and this steelenv reads 1",
        ),
        (lambda text: text.replace('"kind": "gather"', '"kind": 7'), r"documents\.\d+\.kind"),
        (lambda text: "[]", "manifest"),
    ],
)
def test_a_damaged_manifest_is_named_and_leaves_a_plain_job(fresh, damage, cause):
    (fresh / MANIFEST).write_text(damage((fresh / MANIFEST).read_text()))
    with pytest.warns(UserWarning, match=cause):
        assert len(load_tasks(project=fresh)) == len(list(fresh.glob("nc1/*")))


def test_a_missing_file_is_named_and_costs_only_its_own_tasks(original, fresh):
    task = load_tasks(tier="L5", project=fresh)[0]
    task.drawing.unlink()
    with pytest.warns(UserWarning, match=f"it lists {task.brief.document}.pdf, which the job lacks"):
        left = load_tasks(project=fresh)
    assert task.id not in {each.id for each in left}
    assert len(left) >= len(load_tasks(project=original)) - 3


def test_a_manifest_of_format_1_opens(tmp_path):
    (tmp_path / "nc1").mkdir()
    shutil.copy(folders.FIXTURES / "p10.nc1", tmp_path / "nc1")
    shutil.copy(load_tasks(tier="L3")[0].drawing, tmp_path / "p10.pdf")
    pose = {"origin": [0, 0, 0], "x": [1, 0, 0], "z": [0, 0, 1]}
    stored = {
        "format": 1,
        "name": "J10001",
        "documents": [{"name": "p10", "kind": "part", "members": [], "parts": ["p10"], "assemblies": []}],
        "grid": [[0], [0], [3000]],
        "placed": [{"mark": "p10", "pose": pose, "main": 0, "assembly": "B1"}],
        "joints": [{"members": [0], "bolts": [[0, 0, 0]], "axis": None, "diameter": 0, "weld": 6.35}],
    }
    (tmp_path / MANIFEST).write_text(json.dumps(stored))
    assert {"J10001-p10-L1", "J10001-p10-L3"} <= {task.id for task in load_tasks(project=tmp_path)}


def test_a_folder_that_holds_something_is_refused(command, fresh):
    before = contents(fresh)
    assert command(*FLAGS, "--out", fresh)[::2] == (
        2,
        f"steelenv: {fresh}: it is not an empty folder; name another\n",
    )
    assert contents(fresh) == before
    assert command(*FLAGS, "--bays", "0", "--out", "none")[0] == 2


def test_a_job_that_is_interrupted_leaves_nothing(command, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Package, "sheets", interrupt)
    assert command(*FLAGS, "--out", "half")[0] == 130
    assert list((tmp_path / "half").iterdir()) == []


def test_the_self_test_is_green_on_it(pytester, original):
    flags = [f"--steelenv-project={original}", "--steelenv-limit=3", "--steelenv-tier=L5"]
    pytester.runpytest_subprocess(*flags).assert_outcomes(passed=3)


def test_show_writes_what_the_agent_gets_and_no_more(command, tmp_path):
    drawn, table = (load_tasks(tier=tier)[0] for tier in ("H3", "L1"))
    for _ in range(2):
        assert command("show", drawn.id, "--out", "a")[0] == 0
    shown = {str(name): content for name, content in contents(tmp_path / "a").items()}
    assert shown == {"prompt.md": drawn.prompt(32).encode(), "drawing.pdf": drawn.drawing.read_bytes()}
    assert command("show", table.id, "--out", "a")[0] == 2
    assert command("show", table.id, "--out", "b") == (0, f"b{os.sep}prompt.md\n", "")
