"""`steelenv generate` and `steelenv show`, and a generated folder as a project."""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pypdfium2
import pytest

from steelenv import load_tasks, read_nc1, write_nc1
from steelenv.command import main
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING
from steelenv.families.modelling import folders
from steelenv.families.takeoff.files import read_index
from steelenv.jobs.generator.package import Package
from steelenv.jobs.likeness import geometry_hash
from steelenv.jobs.manifest import MANIFEST, read_manifest
from steelenv.jobs.project import read_project
from steelenv.steel.piece import Piece

FLAGS = ["generate", "--seed", "31415926", "--bays", "3"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def prompt_of(task):
    return family_named(task.family).prompt(task, 32)


def sources_of(folder):
    """Return what each modelling task of a folder is made from."""
    return list(folders.project_sources(read_project(folder)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "seed 31415926"
    assert main([*FLAGS, "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def fresh(original, tmp_path):
    return shutil.copytree(original, tmp_path / "train" / "a")


@pytest.mark.slow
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
        if row["MARK"] in pieces:
            billed[row["MARK"]] += int(row["QTY"])
    assert billed == {mark: piece.quantity for mark, piece in pieces.items()}


def test_nothing_gives_away_the_seed(original):
    assert not any(b"31415926" in bytes(name) + content for name, content in contents(original).items())
    assert not any("31415926" in task.id + prompt_of(task) for task in load_tasks(project=original))


def test_its_tasks_are_for_training_in_every_tier(original):
    tasks = load_tasks(project=original)
    assert {task.split for task in tasks} == {"train"}
    assert len({task.tier for task in tasks}) == 11
    assert len({task.id for task in tasks}) == len(tasks)
    assert load_tasks(tier="H3", project=original) == [task for task in tasks if task.tier == "H3"]


def test_its_takeoff_has_each_piece_on_the_page_that_the_index_gives(original):
    (task,) = load_tasks(tier="T1", project=original)
    pages = read_index(task).pages
    assert sorted(pages) == sorted(piece.mark for piece in task.pieces)
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(task.given[DRAWING])]
    assert all(mark in texts[page - 1].split() for mark, (page,) in pages.items())


def test_a_piece_with_a_benchmark_tasks_geometry_gets_no_task(original, monkeypatch):
    (piece,) = load_tasks(tier="H3", project=original)[0].pieces
    monkeypatch.setattr(folders, "held_out_geometries", lambda: {geometry_hash(piece)})
    assert not any(piece in source.members for source in sources_of(original))


def test_a_folder_of_jobs_is_one_project(original, fresh):
    shutil.copytree(fresh, fresh.with_name("b"))
    shutil.copy(next(fresh.glob("nc1/*")), fresh.parent)
    tasks = load_tasks(project=fresh.parent)
    assert len({task.id for task in tasks}) == 2 * len(load_tasks(project=original)) + 2
    *_, loose, drawn, first_takeoff, second_takeoff = tasks
    assert (loose.tier, drawn.kind) == ("L1", "own-sheet"), (
        "a loose NC1 file never takes a generated job's sheet"
    )
    assert first_takeoff.tier == second_takeoff.tier == "T1"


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
def test_a_damaged_manifest_is_named_and_never_makes_test_tasks(fresh, damage, cause):
    (fresh / MANIFEST).write_text(damage((fresh / MANIFEST).read_text()))
    with pytest.warns(UserWarning, match=cause):
        assert load_tasks(project=fresh) == []


@pytest.mark.parametrize(
    ("damage", "cause"), [(Path.unlink, "the job lacks"), (lambda path: path.write_text("x"), "as a PDF")]
)
def test_a_lost_sheet_is_named_and_costs_its_own_tasks_and_changes_no_other(command, fresh, damage, cause):
    before = sources_of(fresh)
    lost = next(source for source in before if source.brief.tier.name == "L5")
    (takeoff,) = load_tasks(tier="T1", project=fresh)
    damage(fresh / f"{lost.brief.document}.pdf")
    others = [source.task() for source in before if source.brief.document != lost.brief.document]
    with pytest.warns(UserWarning, match=cause):
        assert load_tasks(project=fresh) == [*others, takeoff]
    assert cause in command("show", lost.id, "--project", fresh, "--out", "shown")[2]


def test_an_edited_piece_is_left_out_and_a_resaved_one_is_not(fresh):
    before = sources_of(fresh)
    piece, other, *_ = next(source for source in before if source.brief.tier.name == "H4").pieces
    others = [source.task() for source in before if piece.mark not in source.brief.labels]
    (takeoff,) = load_tasks(tier="T1", project=fresh)
    write_nc1(Piece.stock(piece.mark, piece.section, 99), fresh / "nc1" / f"{piece.mark}.nc1")
    resaved = fresh / "nc1" / f"{other.mark}.nc1"
    resaved.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(resaved.read_bytes().splitlines()))
    with pytest.warns(UserWarning, match=f"{piece.mark}.nc1: .* has been edited"):
        assert load_tasks(project=fresh) == [*others, takeoff]


def test_a_manifest_of_format_1_opens(tmp_path):
    for folder in ("nc1", "parts"):
        (tmp_path / folder).mkdir()
    shutil.copy(folders.FIXTURES / "p10.nc1", tmp_path / "nc1")
    (tmp_path / "parts" / "p10.pdf").write_bytes(load_tasks(tier="L3")[0].given[DRAWING])
    pose = {"origin": [0, 0, 0], "x": [1, 0, 0], "z": [0, 0, 1]}
    stored = {
        "format": 1,
        "name": "J10001",
        "pieces": {"p10": "6182bbeeda19"},
        "documents": [
            {"name": "parts/p10", "kind": "part", "members": [], "parts": ["p10"], "assemblies": []}
        ],
        "grid": [[0], [0], [3000]],
        "placed": [{"mark": "p10", "pose": pose, "main": 0, "assembly": "B1"}],
        "joints": [{"members": [0], "bolts": [[0, 0, 0]], "axis": None, "diameter": 0, "weld": 6.35}],
    }
    (tmp_path / MANIFEST).write_text(json.dumps(stored))
    assert {"J10001-p10-L1", "J10001-p10-L3"} <= {task.id for task in load_tasks(project=tmp_path)}


def test_a_folder_that_holds_something_is_refused(command, fresh):
    before = contents(fresh)
    status, _, err = command(*FLAGS, "--out", fresh)
    assert status == 2
    assert err == f"steelenv: {fresh}: it is not an empty folder, for it holds assemblies; name another\n"
    assert contents(fresh) == before
    assert command(*FLAGS[:-1], "0", "--out", "none")[0] == 2


def test_a_job_that_is_interrupted_leaves_nothing(command, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Package, "sheets", interrupt)
    assert command(*FLAGS, "--out", "half")[0] == 130
    assert list((tmp_path / "half").iterdir()) == []


@pytest.mark.slow
def test_the_self_test_is_green_on_it(pytester, original):
    flags = [f"--steelenv-project={original}", "--steelenv-limit=3", "--steelenv-tier=L5"]
    pytester.runpytest_subprocess(*flags).assert_outcomes(passed=3)


def test_show_writes_what_the_agent_gets_and_no_more(command, tmp_path):
    drawn, table = (load_tasks(tier=tier)[0] for tier in ("H3", "L1"))
    for _ in range(2):
        assert command("show", drawn.id, "--out", "a")[0] == 0
    shown = {str(name): content for name, content in contents(tmp_path / "a").items()}
    assert shown == {"prompt.md": prompt_of(drawn).encode(), "drawing.pdf": drawn.given[DRAWING]}
    assert command("show", table.id, "--out", "a")[0] == 2
    assert command("show", table.id, "--out", "b") == (0, f"b{os.sep}prompt.md\n", "")


def test_with_its_files_renamed_and_shuffled_every_match_is_right(original, tmp_path):
    paths = sorted(path for path in original.rglob("*.*") if path.name != MANIFEST)
    was = {}
    for suffix in (".nc1", ".pdf"):  # so that most NC1 files have a namesake, which is not their sheet
        own = [path for path in paths if path.suffix == suffix]
        for number, path in enumerate(random.Random(suffix).sample(own, len(own))):
            was[shutil.copy(path, tmp_path / f"file{number}{suffix}").name] = path
    shutil.copy(original / MANIFEST, tmp_path)
    documents = {f"{each.name}.pdf": each for each in read_manifest(original / MANIFEST).documents}

    project = read_project(tmp_path)

    briefs = [source.brief for source in folders.project_sources(project)]
    for brief in (brief for brief in briefs if brief.tier.name != "L1"):
        document = documents[was[brief.document.split()[0]].relative_to(original).as_posix()]
        assert document.kind != "set"
        assert set(brief.labels) <= set(document.marks)
        assert not brief.tier.is_list or len(brief.labels) == len(document.marks)
    tiers = Counter(brief.tier.name for brief in briefs)
    assert tiers.keys() >= {"L3", "L4", "L5"}
    assert tiers["L3"] > len(project.jobs[0].pieces) * 2 / 3
    assert project.warnings() == project.faults == []
