"""The takeoff's frozen and fresh jobs, its mutants, and the agent that spoils pieces by chance."""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import partial

import pypdfium2 as pdfium
import pytest

import steelenv
from steelenv import Episode, HarnessError, InputError, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.contract.task_folders import read_header, read_task, write_task
from steelenv.contract.tasks import DRAWING
from steelenv.families.frozen_lists import read_frozen_list
from steelenv.families.modelling.files import key_of_pieces
from steelenv.families.modelling.frozen import held_out_geometries
from steelenv.families.takeoff import generate, plans, seeded
from steelenv.families.takeoff.files import INDEX, TIER, read_index
from steelenv.families.takeoff.generate import HeldOut, exact_hash, plan_job
from steelenv.families.takeoff.mutants import MUTANTS
from steelenv.jobs.likeness import geometry_hash
from steelenv.registry import select
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.piece import Piece
from test_tasks.sample import parametrize_tasks
from test_tasks.takeoffs.small_jobs import job_of, verdict_of

TASKS = load_tasks(tier="T1")
ROWS = read_frozen_list(seeded.FROZEN_LIST)["tasks"]
FAMILY = family_named("takeoff")


@pytest.fixture
def sandbox():
    return shared_sandbox("full")


def levels(*by_default):
    return [pytest.param(n, marks=() if n in by_default else pytest.mark.release) for n in TIER.levels]


@pytest.mark.quick
def test_listing_the_frozen_jobs_builds_none(monkeypatch):
    monkeypatch.setattr(generate, "plan_job", None)
    tasks = [seeded.frozen_task(row) for row in ROWS]
    assert Counter((task.size, task.level) for task in tasks) == {(16, 5): 3, (128, 8): 3, (1024, 11): 3}
    for task in tasks:
        assert len(read_index(task).pages) == task.size
        assert f"{task.size:,} distinct pieces" in FAMILY.prompt(task, FAMILY.budget(task))
        assert 2 * task.size + 3 * len(read_index(task).sheets) < FAMILY.budget(task)
    assert not [task for task in select(load_tasks(), None, None, None, headline=True) if task.tier == "T1"]


@parametrize_tasks(TASKS, default=TASKS[:1])
def test_the_oracle_solves_a_frozen_job(task, sandbox):
    """Its pieces and its sheets are held to the frozen list's hashes as they are made."""
    verdict = verdict_of(task, FAMILY.oracle(task, sandbox))
    assert str(verdict) == f"{task.size:,} of {task.size:,} pieces at 7/7, solved"
    assert list(verdict.verdicts) == list(read_index(task).pages)


@pytest.mark.release
@parametrize_tasks(TASKS)
def test_a_frozen_job_reads_back(task, sandbox):
    assert FAMILY.fairness_faults(task, sandbox) == []


def test_a_job_that_is_rebuilt_otherwise_is_an_error():
    task = seeded.frozen_task(ROWS[0] | {"hashes": ROWS[0]["hashes"] | {"pieces": "other"}})
    with pytest.raises(HarnessError, match="rebuilds its pieces otherwise"):
        dict(task.key)
    with pytest.raises(HarnessError, match="rebuilds its pieces otherwise"):
        task.given[DRAWING]


def test_the_prompts(snapshot):
    tasks = (job_of(1), TASKS[0], TASKS[-1])
    assert "\n----\n".join(FAMILY.prompt(task, FAMILY.budget(task)) for task in tasks) == snapshot


@pytest.mark.parametrize("level", levels(1, 2, 3, 6))
def test_a_level_has_just_its_size_and_details_every_piece_once(level):
    sheets = seeded.SeededSet(seed=level, size=TIER.size_at(level)).plans
    pieces = [piece for sheet in sheets for piece in sheet.pieces]
    assert len({piece.mark for piece in pieces}) == len(pieces) == 2 ** (level - 1)
    assert len({generate._shape_of(piece) for piece in pieces}) == len(pieces)

    assert all(sheet.order.style.is_fresh for sheet in sheets), "or a plate's middle notch has no dimension"

    assemblies = [assembly for sheet in sheets for assembly in sheet.assemblies]
    shapes = {piece.mark: generate._shape_of(piece) for piece in pieces}
    assert all(shapes[piece.mark] == generate._shape_of(piece) for a in assemblies for piece in a.pieces)
    frozen = {each for row in ROWS for each in row["pieces"].split()}
    alone = [assembly.main for assembly in assemblies] or pieces
    assert frozen.isdisjoint(map(exact_hash, alone))
    assert held_out_geometries().isdisjoint(map(geometry_hash, alone))


def test_the_first_level_is_a_bare_plate():
    (plate,) = job_of(1).pieces
    assert plate.kind == "plate"
    assert plate.elements == Piece.stock(plate.mark, plate.section, plate.length).elements


@pytest.mark.parametrize("size", [1, 4])
def test_a_piece_that_is_held_out_gives_way_to_another(size):
    first = plan_job(3, size, HeldOut())[0].pieces[0]
    for held_out in (HeldOut(pieces={exact_hash(first)}), HeldOut(geometries={geometry_hash(first)})):
        pieces = [piece for sheet in plan_job(3, size, held_out) for piece in sheet.pieces]
        assert len(pieces) == size
        assert exact_hash(first) not in map(exact_hash, pieces)


@pytest.mark.release
@pytest.mark.parametrize("level", TIER.levels)
def test_every_level_passes_its_oracle_and_reads_back(level):
    task = steelenv.make_task("T1", level, seed=1, read_back=True)
    assert task.size == TIER.size_at(level)
    assert FAMILY.least_budget(task) < FAMILY.budget(task)


def test_a_set_that_is_drawn_in_volumes_is_one_pdf_of_the_same_bytes_each_time(monkeypatch):
    monkeypatch.setattr(plans, "_SHEETS_AT_ONCE", 1)
    sheets = [replace(plan_job(seed, 1, HeldOut())[0], number=f"G{seed}00") for seed in (1, 2, 3)]
    drawn = plans.draw_set(sheets)
    texts = [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(drawn.pdf)]
    assert [sheet.number in text for sheet, text in zip(sheets, texts, strict=True)] == [True] * 3
    assert b"/CreationDate(D:11111111111111" in drawn.pdf
    assert plans.draw_set(sheets).pdf == drawn.pdf


def test_a_saved_job_reads_back_and_a_sheet_that_differs_from_its_key_does_not(sandbox, tmp_path):
    write_task(job_of(2), b"", tmp_path)
    task = read_task(tmp_path, read_header(tmp_path))
    right, other = task.pieces
    longer = Piece.stock(other.mark, other.section, other.length + 50)
    changed = replace(task, make_key=partial(dict, key_of_pieces([right, longer])))
    (fault,) = FAMILY.fairness_faults(changed, sandbox)
    assert f"{other.mark}, as its sheet gives it, scores " in fault


def test_a_mark_that_is_indexed_to_the_wrong_page_does_not_read_back(sandbox):
    task = job_of(1)
    index = json.loads(task.given[INDEX])
    index["sheets"][0]["marks"] = ["p7"]
    changed = replace(task, make_given=partial(dict, {**task.given, INDEX: json.dumps(index).encode()}))
    faults = FAMILY.fairness_faults(changed, sandbox)
    assert faults == ["p101 is not in the index", "p7, on page 1: no such piece is detailed there"]


@pytest.mark.quick
def test_a_budget_that_cannot_see_every_sheet_is_refused_with_the_range():
    task = TASKS[-1]
    least, usual = FAMILY.least_budget(task), FAMILY.budget(task)
    assert least > len(read_index(task).sheets)
    with pytest.raises(InputError, match=f"it takes {least} calls or more, and {usual} by default"):
        Episode(task, budget=least - 1)
    with pytest.raises(InputError, match="its levels are 1 to 12, with 1 to 2,048 pieces"):
        steelenv.make_task("T1", level=13)


FAULTS = {
    "marks_swapped": (2, "outline_bbox"),
    "last_mark_forgotten": (1, "builds"),
    "right_piece_replaced": (1, "outline_bbox"),
    "kept_but_not_handed_in": (1, "builds"),
    "one_cope_left_square": (1, "outline_shape"),
    "one_plate_left_formed": (1, "outline_bbox"),
}
"""Each mutant spoils so many pieces, one of which has this fault."""


def require_mutant_fails(name, task):
    mutant = FAMILY.mutant(name, task)
    verdict = verdict_of(task, mutant.script)
    count, fault = FAULTS[name]
    assert verdict.reward == (task.size - count) / task.size
    assert mutant.fails <= set(verdict.faults)
    assert fault in {each for piece in verdict.verdicts.values() for each in piece.faults}


@pytest.mark.parametrize("name", [name for name in MUTANTS if not name.startswith("one_")])
def test_a_blunder_costs_only_its_own_pieces(name):
    require_mutant_fails(name, job_of(2))


@pytest.mark.release
@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_fails_on_three_jobs(name):
    jobs = (job_of(16, seed) for seed in range(60))
    suited = (task for task in jobs if FAMILY.mutant(name, task))
    for _ in range(3):
        require_mutant_fails(name, next(suited))


def test_flawed_spoils_just_the_pieces_whose_draws_fall_below_its_chance(sandbox):
    task, draws = job_of(4), random.Random(1)
    is_right = [draws.random() >= 0.5 for _ in range(task.size)]
    assert set(is_right) == {True, False}
    verdict = verdict_of(task, FAMILY.flawed(task, sandbox, 0.5, random.Random(1)))
    assert [piece.solved for piece in verdict.verdicts.values()] == is_right
    assert verdict.checks["none_missing"].passed


@pytest.mark.release
def test_no_spoiled_piece_is_right(sandbox):
    task = TASKS[3]
    verdict = verdict_of(task, FAMILY.flawed(task, sandbox, 1, random.Random(0)))
    assert verdict.checks["none_wrong"].measured == task.size
