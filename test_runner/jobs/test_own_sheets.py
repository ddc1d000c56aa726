"""A user's pieces that have no sheet get drawing tasks on ours, and `steelenv draw` writes those sheets."""

import json
from dataclasses import replace
from functools import partial

import pytest
from PIL import Image

from steelenv import Episode, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING
from steelenv.families.modelling import own_sheets
from steelenv.families.modelling.fairness.paper import Paper
from steelenv.families.modelling.files import LEGEND
from steelenv.families.modelling.folders import FIXTURES
from test_runner.jobs.shop import beam, deliver, pdf, plate
from test_verifier.nc1_text import nc1

TINY = nc1(("PL10", "B", 10.45, 10.45, 10, 10, 10, 0), mark="t1")
"""Whole millimetres lose 8 % of this plate."""


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path / "cache"))


def tasks_of(folder, files):
    return {task.id.removeprefix("J-"): task for task in load_tasks(project=deliver(folder / "J", files))}


def fixture(mark):
    return (FIXTURES / f"{mark}.nc1").read_bytes()


def test_only_a_piece_with_no_sheet_gets_ours_and_it_keeps_its_tables(tmp_path):
    files = {f"{mark}.nc1": plate(mark) for mark in ("p1", "p2", "p3", "p4")}
    files |= {
        "p1.pdf": pdf("p1"),
        "p2.pdf": pdf("p2"),
        "steelenv-matches.csv": "nc1,drawing,tier\np4.nc1,,L1",
    }
    tasks = tasks_of(tmp_path, files)
    takeoff = tasks.pop("all-T1")
    assert {name: task.kind for name, task in tasks.items()} == {
        "p1-L3": "plate",
        "p2-L3": "plate",
        "p3-L1": "plate",
        "p3-L3": "own-sheet",
        "p4-L1": "plate",
    }
    assert len(takeoff.key) == 2


def test_our_sheet_is_played_with_the_headers_sizes(tmp_path, sandbox):
    welded = ("HI200-6-9*100", "I", 200, 100, 9, 6, 0)
    task = tasks_of(tmp_path, {"b1.nc1": beam("b1", section=welded)})["b1-L3"]
    modelling = family_named("modelling")
    assert modelling.fairness_faults(task, sandbox) == []
    with Episode(task) as episode:
        assert "steelenv drew this sheet" in episode.prompt
        assert "The drawing is in millimetres" in episode.prompt
        assert episode.call("read_pdf_page").images
        assert "flange thickness: 9" in episode.call("lookup_shape", designation=welded[0]).text


def test_an_imperial_job_is_drawn_in_inches_where_they_are_fine_enough(tmp_path):
    tasks = tasks_of(tmp_path, {f"{mark}.nc1": fixture(mark) for mark in ("b1", "b5", "p2", "p7")})
    assert not Paper(tasks["b5-L3"].given[DRAWING]).is_metric
    assert Paper(tasks["p7-L3"].given[DRAWING]).is_metric
    assert "The drawing is in millimetres" in family_named("modelling").prompt(tasks["p7-L3"], 32)


def test_a_piece_that_fails_stays_a_table_task_and_the_check_says_why(tmp_path, command):
    assert list(tasks_of(tmp_path, {"t1.nc1": TINY, "p1.nc1": plate("p1")})) == ["p1-L1", "t1-L1", "p1-L3"]
    _, out, _ = command("check", tmp_path / "J")
    assert "t1.nc1: t1 stays a task of tables: it is too small for a sheet's rounding" in out


def test_an_error_in_drawing_one_piece_costs_no_other(tmp_path, monkeypatch):
    draw = own_sheets.piece_sheet
    monkeypatch.setattr(
        own_sheets, "piece_sheet", lambda piece, units: draw(piece, units) if piece.mark == "q2" else 1 / 0
    )
    assert list(tasks_of(tmp_path, {"q1.nc1": plate("q1"), "q2.nc1": plate("q2")})) == [
        "q1-L1",
        "q2-L1",
        "q2-L3",
    ]


def test_a_second_load_draws_only_what_has_changed(tmp_path, monkeypatch):
    first = tasks_of(tmp_path, {"p1.nc1": plate("p1"), "p2.nc1": plate("p2")})
    drawn = []
    draw = own_sheets.draw_own_sheet
    monkeypatch.setattr(
        own_sheets, "draw_own_sheet", lambda piece, *rest: drawn.append(piece.mark) or draw(piece, *rest)
    )
    assert tasks_of(tmp_path, {}) == first
    assert drawn == []
    tasks_of(tmp_path, {"p2.nc1": plate("p2", length=240)})
    assert drawn == ["p2"]


def test_a_legend_of_format_1_is_still_read(tmp_path, sandbox):
    task = tasks_of(tmp_path, {"p1.nc1": plate("p1")})["p1-L3"]
    record = json.loads(task.notes[LEGEND]) | {"format": 1}
    (detail,) = record["details"]
    del detail["round_legend"]
    for face in detail["legend"]["faces"]:
        del face["openings"], face["mitres"]
        face["corners"] = [corner[:3] for corner in face["corners"]]
        for holes in face["holes"]:
            del holes["remarks"], holes["serves_two_walls"]
    old = replace(task, make_notes=partial(dict, {**task.notes, LEGEND: json.dumps(record).encode()}))
    assert family_named("modelling").fairness_faults(old, sandbox) == []


@pytest.mark.parametrize(
    ("mark", "flags", "is_metric"), [("b13", [], True), ("b5", [], False), ("b5", ["--units=mm"], True)]
)
def test_a_sheet_is_drawn_in_the_pieces_units_or_those_asked_for(command, tmp_path, mark, flags, is_metric):
    assert command("draw", FIXTURES / f"{mark}.nc1", "--out", tmp_path / "a.pdf", *flags) == (0, "", "")
    assert Paper((tmp_path / "a.pdf").read_bytes()).is_metric == is_metric


def test_a_sheet_is_drawn_as_a_picture(command, tmp_path):
    assert command("draw", "S1-b5-L1", "--out", tmp_path / "a.PNG")[0] == 0
    with Image.open(tmp_path / "a.PNG") as picture:
        assert (picture.format, picture.getextrema()) == ("PNG", (0, 255))


def test_the_solid_solves_its_own_key(command, tmp_path):
    assert command("draw", FIXTURES / "p21.nc1", "--out", tmp_path / "a.step")[0] == 0
    assert command("grade", FIXTURES / "p21.nc1", tmp_path / "a.step", "--tier=L1")[1] == "7/7, solved\n"


def test_a_sheet_that_does_not_give_the_piece_is_written_with_a_warning(command, tmp_path):
    status, _, error = command("draw", FIXTURES / "p7.nc1", "--out", tmp_path / "a.pdf", "--units=in")
    assert (status, (tmp_path / "a.pdf").exists()) == (1, True)
    assert "a.pdf does not give the whole piece" in error


SIEVE = nc1(
    ("PL10", "B", 1000, 1000, 10, 10, 10, 0),
    "\n".join(["BO", *(f"  v {x} {y} 10" for x in range(40, 960, 40) for y in range(40, 960, 40))]),
)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("p1.nc1 --out a.dxf", "must end in .pdf, .png, .step or .stp"),
        ("p1.nc1 --out gone/a.pdf", "there is no such folder"),
        ("p1.nc1 --out a.step --units=in", "always in millimetres"),
        ("own.pdf --out own.pdf", "the piece's own file"),
        ("cut.nc1 --out a.pdf", "cut.nc1"),
        ("sieve.nc1 --out a.pdf", "it has 529 holes, and a sheet can give 500"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, tmp_path, monkeypatch, words, cause):
    files = {"p1.nc1": plate("p1"), "own.pdf": plate("p1"), "cut.nc1": plate("p1")[:40], "sieve.nc1": SIEVE}
    monkeypatch.chdir(folder := deliver(tmp_path / "here", files))
    status, _, error = command("draw", *words.split())
    assert (status, error.count("\n"), cause in error) == (2, 1, True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == files
