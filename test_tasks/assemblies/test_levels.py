"""Fresh assemblies and frames: their sizes, their seeds, their drawings, and what is held out."""

import json
import random
import re
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np
import pypdfium2 as pdfium
import pytest
from scipy.spatial.transform import Rotation

from steelenv import Episode, InputError, load_tasks, make_task
from steelenv.api import family_named
from steelenv.contract.task_folders import read_header, read_task, write_task
from steelenv.drawings import erection_sheets
from steelenv.drawings.pdf import pdf
from steelenv.families.assembly import fresh
from steelenv.families.assembly.fairness.check import read_back
from steelenv.families.assembly.held_out import SHAPES_LIST, is_like_a_frozen_task, member_shapes
from steelenv.families.assembly.keys import SUBJECT, Placing, read_key
from steelenv.families.assembly.scripts import spoiled
from steelenv.families.assembly.solids import cached_solids
from steelenv.families.assembly.subjects import read_subject
from steelenv.families.assembly.tiers import FRAME, SHOP
from steelenv.families.frozen_lists import read_frozen_list
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.jobs.likeness import placed_landmarks
from steelenv.nc1.reader import parse_nc1
from steelenv.registry import find_task
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.assembly import Pose
from test_tasks.layout import layout_faults
from test_tasks.sample import parametrize_tasks

FAMILY = family_named("assembly")
SEED = 0x9E3779B97F4A7C15F39CC0605CEDC834
FROZEN = load_tasks(family="assembly")
SAMPLE = [find_task("J60005-B127-A1"), find_task("J33390-frame-A2")]
EVERY_LEVEL = [(tier.name, level) for tier in (SHOP, FRAME) for level in tier.levels]
READING_ERROR = 0.8
"""One figure that is rounded to 1/16 in leaves a point within this many millimetres, as must all together."""


def levels(*default):
    """Return a decorator that runs a test on every level, and marks all but these `release`."""
    cases = [
        pytest.param(*case, marks=[] if case in default else pytest.mark.release) for case in EVERY_LEVEL
    ]
    return pytest.mark.parametrize(("tier", "level"), cases)


@cache
def task_at(tier, level, seed=SEED):
    return FAMILY.make_task(FAMILY.tier_named(tier), level, seed)


def worst_reading_error(task):
    """Return how far the read-back leaves any corner or hole from where the key has one of that file's."""
    key = read_key(task)
    pieces = {mark: parse_nc1(text.encode()) for mark, text in key.pieces.items()}

    def points(placing):
        held = key.files[placing.name]
        return np.vstack([placed_landmarks(pieces[mark], pose.within(placing.pose)) for mark, pose in held])

    read = read_back(task, shared_sandbox("full"))
    assert sorted(name for name, _ in read) == sorted(name for name, _ in key.placed)
    worst = 0.0
    for wanted in key.placed:
        copies = [placing for placing in read if placing.name == wanted.name]
        nearest = min(
            copies, key=lambda copy: np.linalg.norm(np.subtract(copy.pose.origin, wanted.pose.origin))
        )
        distances = np.linalg.norm(points(wanted)[:, None] - points(nearest), axis=2)
        worst = max(worst, distances.min(axis=1).max())
    return worst


@levels(("A1", 1), ("A1", 2), ("A1", 4), ("A2", 1), ("A2", 2), ("A2", 4), ("A2", 6))
def test_a_level_has_its_size_and_a_tidy_drawing(tier, level):
    task, size = task_at(tier, level), FAMILY.tier_named(tier).size_at(level)
    assert task.size == len(read_key(task).solids())
    assert task.size == size if tier == "A1" else 0.8 * size <= task.size <= size
    assert FAMILY.least_budget(task) < FAMILY.budget(task) / 2
    assert len(FAMILY.prompt(task, 32)) < 3000
    document = task.given["drawing.pdf"]
    with pdfium.PdfDocument(document) as pages:
        sizes = [page.get_size() for page in pages]
    assert [fault for page in range(len(sizes)) for fault in layout_faults(document, page)] == []
    if tier == "A2":
        assert max(sizes) <= (24 * 72, 18 * 72)


@levels(("A1", 1), ("A2", 2))
def test_a_level_passes_its_oracle_and_its_read_back(tier, level):
    assert make_task(tier, level, seed=7, read_back=True).level == level


@pytest.mark.release
@pytest.mark.parametrize(("tier", "level"), EVERY_LEVEL)
def test_unseen_drawings_say_where_each_file_goes(tier, level):
    for seed in range(min(2000 // FAMILY.tier_named(tier).size_at(level), 60) + 1):
        assert worst_reading_error(FAMILY.make_task(FAMILY.tier_named(tier), level, seed)) < READING_ERROR, (
            seed
        )


@pytest.mark.release
@pytest.mark.parametrize("seed", range(4))
def test_no_fitting_of_a_girder_cuts_into_another_piece(seed):
    task = task_at("A1", 4, seed)
    with Episode(task) as episode:
        reply = episode.call("run_cadquery", code=FAMILY.oracle_answer(task, shared_sandbox("full")))
    assert "Touching nothing: 0.\nPairs that pass through each other: 0." in reply.text


@pytest.fixture
def divided(monkeypatch):
    """A frame of a few bays, drawn as the largest are: a bay to each plan, and to each elevation."""
    for name in ("_WIDEST_PLAN", "_DEEPEST_PLAN", "_WIDEST_ELEVATION"):
        monkeypatch.setattr(erection_sheets, name, 1)
    return FAMILY.make_task(FRAME, 8, seed=0)


@pytest.mark.slow
def test_a_divided_set_shows_each_member_once_and_says_where_each_area_is(divided):
    assert worst_reading_error(divided) < READING_ERROR

    drawn = read_subject(divided.notes[SUBJECT], read_key(divided), SUBJECT).draw()
    plan = next(plan for plan in drawn.plans if "NORTH OF" in plan.notes[-1].words)
    drawn.sheets[plan.page].figure.texts.remove(plan.notes[-1])
    with pytest.raises(UnfairError, match="nothing is printed"):
        worst_reading_error(replace(divided, make_given=lambda: {"drawing.pdf": pdf(drawn.sheets)}))


def test_a_task_with_a_subject_of_format_1_is_graded_but_not_read_back():
    task, sandbox = task_at("A2", 2), shared_sandbox("full")
    note = json.dumps(json.loads(task.notes[SUBJECT]) | {"format": 1}).encode()
    earlier = replace(task, make_notes=partial(dict, {SUBJECT: note}))
    with Episode(earlier) as episode:
        episode.call("run_cadquery", code=FAMILY.oracle_answer(earlier, sandbox))
    assert episode.verdict.solved
    with pytest.raises(InputError, match="an earlier steelenv drew this task"):
        FAMILY.fairness_faults(earlier, sandbox)


def test_a_saved_task_is_read_back_and_a_wrong_key_is_a_fault(tmp_path):
    sandbox = shared_sandbox("full")
    write_task(task_at("A2", 2), b"", tmp_path / "task")
    saved = read_task(tmp_path / "task", read_header(tmp_path / "task"))
    assert FAMILY.fairness_faults(saved, sandbox) == []

    key = read_key(saved)
    *posts, beam = key.placed
    lowered = replace(key, placed=[*posts, Placing(beam.name, beam.pose.within(Pose((0, 0, -9))))])
    (fault,) = FAMILY.fairness_faults(replace(saved, make_key=lowered.as_files), sandbox)
    assert "in_place" in fault
    with pytest.raises(InputError, match=r"subject\.json: the file is missing"):
        FAMILY.fairness_faults(replace(saved, make_notes=dict), sandbox)


@pytest.mark.slow
@pytest.mark.parametrize("task", SAMPLE, ids=lambda task: task.id)
def test_a_frozen_task_is_read_back_too(task):
    assert FAMILY.fairness_faults(task, shared_sandbox("full")) == []


@pytest.mark.parametrize(("tier", "level"), [("A1", 1), ("A2", 2)])
def test_a_seed_gives_one_task_and_no_file_shows_it(tier, level, monkeypatch):
    job_seeds = []
    for kind in (fresh.Lintel, fresh.WeldedPortal):
        monkeypatch.setattr(kind, "__init__", recording(kind.__init__, job_seeds))
    task, other = (FAMILY.make_task(FAMILY.tier_named(tier), level, seed) for seed in (SEED, SEED + 1))
    again = task_at(tier, level)
    assert (task.key, task.given, task.notes) == (again.key, again.given, again.notes)
    assert task.key != other.key

    steps = [
        path.read_text() for path in cached_solids(read_key(task), shared_sandbox("full")).files.values()
    ]
    assert all("'2000-01-01T00:00:00'" in step for step in steps)
    with pdfium.PdfDocument(task.given["drawing.pdf"]) as pages:
        printed = [str(pages.get_metadata_dict()), *(page.get_textpage().get_text_range() for page in pages)]
    stored = [content.decode() for content in (*task.key.values(), *task.notes.values())]
    everything = "\n".join([task.id, FAMILY.prompt(task, 32), *steps, *printed, *stored])
    assert job_seeds
    for seed in (SEED, *job_seeds):
        assert seed.bit_length() > 100
        assert str(seed)[:12] not in everything
        assert f"{seed:x}"[:12] not in everything


def recording(initialise, seeds):
    """Return a building's initialiser, changed so that it also adds each seed to the list."""

    def record(building, seed, **options):
        seeds.append(seed)
        initialise(building, seed, **options)

    return record


@parametrize_tasks(FROZEN, default=SAMPLE)
def test_a_frozen_task_keeps_its_budget_and_is_held_out(task):
    key = read_key(task)
    assert (FAMILY.least_budget(task), FAMILY.budget(task)) == (1, 32)
    assert json.loads(task.key["key.json"])["format"] == 1
    (row,) = (row for row in read_frozen_list(SHAPES_LIST)["tasks"] if row["id"] == task.id)
    assert [tuple(shape) for shape in row["members"]] == sorted(set(member_shapes(key)))
    assert is_like_a_frozen_task(key)
    assert is_like_a_frozen_task(replace(key, placed=spoiled(key, 1, random.Random(0))))


def test_a_task_that_is_like_a_frozen_one_is_passed_over(monkeypatch):
    frozen = fresh._Draft(subject=None, key=read_key(SAMPLE[1]))
    draft_frame, drafts = fresh._draft_frame, [frozen]
    monkeypatch.setattr(fresh, "_draft_frame", lambda *given: drafts.pop() if drafts else draft_frame(*given))
    made = [FAMILY.make_task(FRAME, 2, SEED)]
    drafts.append(frozen)
    made += islice(FAMILY.generate(["A2"], 1), 1)
    assert not drafts
    assert [task.size for task in made] == [5, 5]
    assert not any(is_like_a_frozen_task(read_key(task)) for task in made)


def test_a_label_on_top_of_another_is_seen():
    task = task_at("A2", 2)
    sheet, _ = read_subject(task.notes[SUBJECT], read_key(task), SUBJECT).sheets()
    assert not fresh.has_overprinted_label(sheet)
    label = sheet.figure.texts[-1]
    sheet.figure.write(label, label.centre + 5)
    assert fresh.has_overprinted_label(sheet)


@pytest.mark.parametrize("tier", ["A1", "A2"])
def test_the_first_levels_prompt_gives_the_right_move(tier):
    for seed in range(6):
        task = task_at(tier, 1, seed)
        prompt, (fixed, moved) = FAMILY.prompt(task, 32), read_key(task).placed
        shift = re.search(
            rf"Move `{moved.name}.step` by x = (\S+), y = (\S+) and z = (\S+) mm", prompt
        ).groups()
        rotation = Rotation.identity()
        if turn := re.search(r"by (\d+) degrees about the axis from \(0, 0, 0\) to \((.*?)\)", prompt):
            axis = np.array(turn[2].split(","), float)
            rotation = Rotation.from_rotvec(int(turn[1]) * axis / np.linalg.norm(axis), degrees=True)
        told = fixed.pose.place(rotation.apply(1000 * np.eye(3)) + np.array(shift, float))
        assert told == pytest.approx(moved.pose.place(1000 * np.eye(3)), abs=0.02)
    assert "first step" not in FAMILY.prompt(task_at(tier, 2), 32)


def test_each_piece_is_spoiled_by_its_own_chance():
    key, rng = read_key(task_at("A2", 4)), random.Random(0)
    assert key.size > len(key.placed)
    whole = sum(spoiled(key, 0.05, rng) == list(key.placed) for _ in range(2000))
    assert whole / 2000 == pytest.approx(0.95**key.size, abs=0.04)


def test_a_key_of_a_later_format_or_with_bad_terms_is_refused():
    task = task_at("A2", 1)
    fields = json.loads(task.key["key.json"])
    for change, message in (
        ({"format": 3}, "upgrade steelenv"),
        ({"terms": {"pictures": "many"}}, "pictures"),
    ):
        edited = replace(task, make_key=partial(dict, {"key.json": json.dumps(fields | change).encode()}))
        with pytest.raises(InputError, match=message):
            read_key(edited)
