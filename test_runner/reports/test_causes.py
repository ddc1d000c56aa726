"""Labels and the audit, through real runs."""

import csv
import shutil
from dataclasses import replace

import pytest

from steelenv import load_tasks, read_nc1, write_nc1
from steelenv.api import Label
from steelenv.cad.scripts import marked_script
from steelenv.families.modelling.family import Modelling
from steelenv.families.modelling.folders import FIXTURES
from steelenv.oracle import edits
from steelenv.oracle.source import oracle_source
from steelenv.registry import find_task
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section
from test_runner.jobs.shop import deliver, pdf, plate
from test_runner.reports.answers import list_of_three, scripted


def csv_rows(tmp_path, name):
    return list(csv.DictReader((tmp_path / "steelenv-report" / f"{name}.csv").read_text().splitlines()))


def test_a_run_of_the_first_release_opens_whole(stored, report, command):
    found = report(stored, html=True)
    assert found["notices"] == []
    assert found["leaderboard"][0]["modes"] == {"C3": 1}
    assert command("regrade", stored)[1].startswith("Graded again: 2. Changed: 0.")


def test_labels_and_pictures_are_made_once(stored, report, monkeypatch, sandbox):
    first = report(stored, html=True)
    assert all(
        f"{doing}: 100%" in first["err"] for doing in ("Labelling", "Drawing tasks", "Drawing overlays")
    )
    with (stored / "labels.jsonl").open("a") as file:
        file.write('{"format": 1, "task_id": "cut sh')
    monkeypatch.setattr(sandbox, "call", lambda *_, **__: pytest.fail("the sandbox was called again"))
    assert report(stored, html=True)["out"] == first["out"]


def test_a_label_that_is_not_valid_costs_only_itself(stored, report, monkeypatch):
    monkeypatch.setattr(Modelling, "explain", lambda *_: Label(evidence="a bug", shape="nan"))
    found = report(stored)
    assert found["notices"][0].startswith("Labelling: R1-a4-L1-r1 is passed over: shape: ")
    assert found["leaderboard"][0]["modes"] == {"unlabelled": 1}


def test_an_episode_with_no_solid_is_labelled_from_its_transcript(play, report, tmp_path):
    report(
        play("m", {"S1-p1-L0": [("lookup_shape", {"designation": "W8X10"})], "S1-p2-L0": "result = 1 / 0"})
    )
    assert [(row["mode"], row["evidence"]) for row in csv_rows(tmp_path, "episodes")] == [
        ("E7", "no call ran any code"),
        ("E4", "no run of 1 gave a solid; line 1: ZeroDivisionError: division by zero"),
    ]


@pytest.mark.slow
def test_the_run_alone_tells_another_mark_and_a_superseded_issue(play, report, tmp_path, monkeypatch):
    tasks = {"other_mark": load_tasks("ext", "L4")[0], "superseded_revision": find_task("J26116-a323-H3")}
    run = play("m", {task: scripted(task, name) for name, task in tasks.items()})
    monkeypatch.setattr(Modelling, "frozen_tasks", None)
    monkeypatch.setattr("steelenv.families.modelling.frozen.frozen_sources", None)
    report(run)
    assert [(row["mode"], row["evidence"][:13]) for row in csv_rows(tmp_path, "episodes")] == [
        ("F1", "it scores 7/7"),
        ("F4", "it scores 7/7"),
    ]


def test_a_list_shows_each_pieces_outcome(play, report, tmp_path):
    task = list_of_three()
    code = f"{scripted(task)}\nresult = [pieces[0], pieces[1].val().scale(1 / 25.4)]"
    found = report(play("m", {task: code}))
    assert [(row["mark"], row["outcome"], row["mode"]) for row in csv_rows(tmp_path, "pieces")] == list(
        zip([p.mark for p in task.pieces], ("solved", "failed", "failed"), ("", "R4", "F3"), strict=True)
    )
    assert found["leaderboard"][0]["overall"]["checks"]["volume"] == pytest.approx(1 / 3, abs=1e-6)


def test_a_key_that_disagrees_with_its_drawing_is_found(play, report, tmp_path):
    """Two models follow the drawing of a4, in poses of their own. On p8 they make different mistakes."""
    drawn = read_nc1(FIXTURES / "a4.nc1")
    (job := tmp_path / "J").mkdir()
    write_nc1(next(edits.stretched(drawn, 11.8)), job / "a4.nc1")
    shutil.copy(FIXTURES / "p8.nc1", job)
    angle, plate = load_tasks(tier="L1", project=job)
    slab, element = next(plate.pieces[0].placed())
    slips = [
        oracle_source(edits.one_hole(plate.pieces[0], slab, h, replace(h, x=h.x + 4))) for h in element.holes
    ]
    turned = "result = result.rotate((0, 0, 0), (1, 2, 3), 200).translate((5, 60, 7))"
    one = play("one", {angle: oracle_source(drawn), plate: slips[0]})
    again = play("again", {angle: oracle_source(drawn), plate: slips[0]}, model="one")
    assert report(one, again)["audit"]["agreements"] == []

    found = report(one, again, play("two", {angle: oracle_source(drawn) + turned, plate: slips[1]}))

    (flag,) = found["audit"]["agreements"]
    assert flag["task"] == "J-a4-L1"
    assert flag["models"] == ["one", "two"]
    assert flag["solved_by"] == []
    assert flag["mode"] == "P1"
    assert "Audit: models agree on a wrong solid for J-a4-L1." in found["out"]


@pytest.mark.parametrize(("tier", "is_unstated"), [("L3", True), ("T1", False)])
def test_a_square_corner_is_set_aside_only_where_the_prompt_leaves_it_unsaid(
    play, report, tmp_path, tier, is_unstated
):
    coped = FIXTURES / "a4.nc1"
    files = {"a4.nc1": coped.read_bytes(), "a4.pdf": pdf("a4"), "p1.nc1": plate("p1"), "p1.pdf": pdf("p1")}
    tasks = load_tasks(tier=tier, project=deliver(tmp_path / "J", files))
    (task,) = (task for task in tasks if "a4" in [piece.mark for piece in task.pieces])
    code = oracle_source(edits.each_corner(read_nc1(coped), edits.squared))
    if tier == "T1":
        code = marked_script({"a4": code})

    found = report(play("one", {task: code}), play("two", {task: code}), html=True)

    prompt = (tmp_path / "one" / "tasks" / task.id / "prompt.md").read_text()
    assert ("inside corner" not in prompt) is is_unstated
    (flag,) = found["audit"]["agreements"]
    assert (flag["mode"], flag["is_convention"]) == ("C3", is_unstated)
    page = (tmp_path / "steelenv-report" / "index.html").read_text()
    assert ("(a convention)" in page) is is_unstated


def test_a_failure_that_rounding_explains_is_set_apart(play, report, drawn_job):
    """Holes at 40.4 mm are printed as a chain of 1 9/16, and the last of six is then 4.3 mm short."""

    def plate(pitch):
        holes = tuple(Hole(pitch * n, 50.8, 20.64) for n in range(1, 7))
        return Piece.stock("p2", Section.plate("PL", 101.6, 12.7), 304.8).edit("plate", holes=holes)

    write_nc1(plate(40.4), drawn_job / "p2.nc1")
    (task,) = load_tasks(tier="L3", project=drawn_job)
    runs = (
        play(name, {task: oracle_source(plate(pitch))}) for name, pitch in (("read", 39.6875), ("slip", 41.1))
    )
    found = report(*runs)
    assert {entry["name"]: entry["modes"] for entry in found["leaderboard"]} == {
        "read": {"rounding": 1},
        "slip": {"R1": 1},
    }
    assert (
        found["audit"]["rounding"][0]["evidence"]
        == "it is the key with each figure of a chain rounded to 1/16 inch"
    )
