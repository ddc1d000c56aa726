"""The frozen list as a whole: its counts, its mix, and what its tasks must not give away."""

import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import combinations
from multiprocessing import get_context

import pytest

from steelenv import HarnessError, InputError, load_tasks
from steelenv.contract.tasks import DRAWING
from steelenv.families.frozen_lists import read_frozen_list
from steelenv.families.modelling.frozen import FROZEN_LIST, frozen_sources
from steelenv.jobs import seeded
from steelenv.jobs.likeness import are_twins, geometry_hash
from steelenv.registry import select
from steelenv.steel.section import Kind
from steelenv.steel.tiers import TIERS
from test_tasks.features import FEATURES, bites, hardships, is_cut
from test_tasks.fixtures import fixture_tasks
from test_tasks.playing import prompt_of
from test_tasks.sample import sample, sort_of
from test_tasks.sources import frozen_source
from test_tasks.test_sloped_jobs import features

TASKS = load_tasks(family="modelling")
TEST, EXT = load_tasks("test", family="modelling"), load_tasks("ext")
SHOP = load_tasks("shop")
FROZEN = read_frozen_list(FROZEN_LIST)
shape_of = cache(geometry_hash)


@cache
def pieces_of(task):
    """Return the pieces of the task's key, which is otherwise written and read again each time."""
    return task.pieces


@pytest.mark.quick
def test_the_frozen_list(snapshot):
    rows = (f"{row['id']} {row['kind']} {row['hash']}\n" for row in FROZEN["tasks"])
    assert "".join([f"version {FROZEN['version']}\n", *rows]) == snapshot


@pytest.mark.parametrize("tier", TIERS)
def test_a_prompt_of_each_tier(tier, snapshot):
    task = load_tasks(tier=tier)[0]
    assert prompt_of(task) == snapshot
    assert prompt_of(task, 7) == prompt_of(task).replace("have 32 tool", "have 7 tool") != prompt_of(task)


@pytest.mark.quick
def test_the_counts():
    tiers = Counter(task.tier for task in TEST)
    assert tiers.pop("L0") + tiers.pop("L1") == 49
    assert tiers == {"L3": 250, "L4": 114, "L5": 44, "L6": 30, "H1": 100, "H2": 100, "H3": 119, "H4": 96}
    headline = select(load_tasks(), None, None, None, headline=True)
    assert Counter(task.kind for task in headline) == {"plate": 138, "angle": 59, "beam": 216, "assembly": 44}
    assert len({task.id for task in TASKS}) == len(TEST) + len(EXT) + len(SHOP) == 902 + 110 + 216


@pytest.mark.quick
def test_filters():
    assert {(task.tier, task.split) for task in load_tasks(tier="L3")} == {("L3", "test")}
    assert load_tasks("ext", family="modelling") == EXT
    assert load_tasks(split="train") == []
    for wrong in ({"split": "dev"}, {"tier": "l1"}, {"family": "welding"}):
        with pytest.raises(InputError, match="choose from"):
            load_tasks(**wrong)


@pytest.mark.quick
def test_splits_are_by_job_and_ext_has_its_own_style_and_kinds():
    test, ext = ({frozen_source(task).job for task in tasks} for tasks in (TEST, EXT))
    assert len(test) >= 6
    assert len(ext) == 1
    assert not test & ext
    assert len({job.style for job in test} - {job.style for job in ext}) == 3
    assert {task.kind for task in EXT} - {task.kind for task in TEST} == {"channel", "tee", "tube"}


@pytest.mark.quick
def test_the_sample_has_every_tier_kind_and_style():
    assert len(sample()) == 100
    assert set(map(sort_of, sample())) == set(map(sort_of, TASKS))


@pytest.mark.slow
def test_tasks_differ_in_geometry():
    shapes = [frozenset(map(shape_of, pieces_of(task))) for task in TASKS if task.tier != "H2"]
    assert len(set(shapes)) == len(shapes)
    assert {pieces_of(t) for t in load_tasks(tier="H2")} == {pieces_of(t) for t in load_tasks(tier="H1")}


@pytest.mark.slow
def test_only_fittings_within_a_list_recur_across_the_splits():
    test, ext, shop = (
        {shape_of(p) for t in tasks for p in frozen_source(t).members} for tasks in (TEST, EXT, SHOP)
    )
    assert not any(one & other for one, other in combinations((test, ext, shop), 2))
    assert test | ext | shop == {shape for row in FROZEN["tasks"] for shape in row["geometry"]}


@pytest.mark.slow
def test_half_the_beams_are_cut_and_all_are_drawn_as_assemblies():
    beams = [task for task in TEST if task.kind == "beam"]
    for tasks in (beams, select(beams, None, None, None, headline=True)):
        assert sum(is_cut(pieces_of(task)[0]) for task in tasks) >= len(tasks) / 2
    for source in map(frozen_source, beams):
        if source.brief.document:
            assert source.pieces[0].mark in source.job.package.documents[source.brief.document].members


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_is_in_15_tasks_of_one_drawn_piece(feature):
    tasks = (task for task in TEST if task.tier in ("L3", "L4", "H1", "H3"))
    assert sum(FEATURES[feature](pieces_of(task)[0]) for task in tasks) >= 15


def test_shop_has_its_own_styles_and_what_real_jobs_hold():
    sources = [frozen_source(task) for task in SHOP]
    assert Counter(source.job.style for source in sources) == {"juniper": 72, "granite": 72, "maple": 72}
    found = Counter()
    for task, source in zip(SHOP, sources, strict=True):
        assert ("feet" in prompt_of(task)) == (source.job.style != "maple")
        found.update(set(features(source.job.package.assemblies[source.brief.subject])))
    wanted = (
        *("plumb-cut rafter", "skewed beam", "column facing X", "column facing Y", "column cut to the roof"),
        *("moment end", "cope and flush cuts", "cut-back angle", "mitred angle", "slotted near wall"),
        *("mitred pipe", "FILL fitting", "STUD fitting"),
    )
    assert [name for name in wanted if found[name] < 3] == []


def test_no_piece_of_test_or_ext_has_a_bevel_a_countersink_or_a_blind_hole():
    jobs = {source.job for source in frozen_sources() if source.split != "shop"}
    pieces = [piece for job in jobs for piece in job.package.pieces.values()]
    contours = [contour for piece in pieces for element in piece.elements for contour in element.contours]
    assert not any(vertex.bevels for contour in contours for vertex in contour.vertices)
    assert not any(hole.countersinks or hole.blind for piece in pieces for hole in piece.holes)


def test_every_task_has_the_frozen_lists_version():
    assert {task.version for task in (*TASKS, *fixture_tasks())} == {FROZEN["version"]}


@pytest.mark.slow
def test_lists_are_long_enough():
    for tier, least in (("L5", 3), ("L6", 6), ("H4", 6)):
        assert min(len(set(map(shape_of, pieces_of(t)))) for t in TASKS if t.tier == tier) >= least
    assert min(len(pieces_of(task)) for task in load_tasks(tier="H4")) >= 13


def test_no_list_has_two_pieces_that_read_alike():
    assert not any(are_twins(*two) for task in TASKS for two in combinations(pieces_of(task), 2))


def test_the_budget_is_enough_to_read_the_whole_of_any_list():
    """The page, twelve regions of it, each section, and two builds."""
    for task in (task for task in TASKS if TIERS[task.tier].is_list):
        lookups = len({piece.section for piece in pieces_of(task) if piece.kind is not Kind.PLATE})
        assert 1 + 12 + lookups + 2 <= 32, task.id


def test_an_h1_piece_is_bent_or_hard_in_two_ways():
    pieces = [pieces_of(task)[0] for task in load_tasks(tier="H1")]
    assert all(piece.bends or len(hardships(piece)) >= 2 for piece in pieces)
    assert sum(piece.kind is Kind.BEAM and bites(piece) >= 3 for piece in pieces) >= 15


def test_l4_and_l6_sheets_show_several_pieces_or_assemblies():
    for task in (task for task in TASKS if task.tier in ("L4", "L6", "H4")):
        source = frozen_source(task)
        document = source.job.package.documents[source.brief.document]
        assert len(document.marks if task.tier == "L4" else document.assemblies) > 1


@pytest.mark.slow
def test_no_id_or_prompt_gives_away_the_seed_or_a_size():
    for task in (task for task in TASKS if frozen_source(task).brief.document):
        words = prompt_of(task)
        assert str(frozen_source(task).job.seed) not in f"{task.id} {words} {task!r}"
        assert not re.search("bent|blank|cope|develop", words, re.IGNORECASE), "the conventions are the test"
        for piece in pieces_of(task):
            words = words.replace(piece.section.name, "") if task.tier in ("L3", "H1") else words
            words = re.sub(rf"\b{piece.mark}\b", "", words) if task.tier != "H4" else words
        assert set(re.findall(r"\d[\d.]*\d|\d", words)) <= {"32", "25.4", "0"}, task.id


@pytest.mark.slow
def test_the_hard_tiers_prompts_drop_what_they_say():
    for task in load_tasks(tier="H2") + load_tasks(tier="L4"):
        assert prompt_of(task).count("\n") == 2
        assert not re.search(rf"{task.kind}|\+X|XY|[Hh]and|mirror", prompt_of(task))
        assert pieces_of(task)[0].section.name not in prompt_of(task)
    assert len({prompt_of(task) for task in load_tasks(tier="H4")}) == 1


def test_a_job_or_a_sheet_that_comes_out_otherwise_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(seeded, "_sheet_cache", lambda: tmp_path)
    source = frozen_source(load_tasks(tier="L3")[0])
    for name in ("pieces", source.brief.document):
        altered = replace(source, job=replace(source.job, hashes={name: "0"})).task()
        with pytest.raises(HarnessError, match=f"rebuilds its {name} otherwise"):
            altered.given[DRAWING]
    assert not list(tmp_path.iterdir())


def test_a_cached_sheet_that_is_cut_short_is_drawn_again(tmp_path, monkeypatch):
    monkeypatch.setattr(seeded, "_sheet_cache", lambda: tmp_path)
    task = load_tasks(tier="L3")[0]
    whole = task.given[DRAWING]
    (cached,) = tmp_path.glob("*.pdf")
    cached.write_bytes(whole[:1000])
    assert task.given[DRAWING] == whole


@pytest.mark.slow
def test_processes_that_race_for_a_sheet_all_get_it_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path))
    task = load_tasks(tier="L5")[0]
    source = frozen_source(task)
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        (path,) = set(pool.map(replace(source.job).drawing, [source.brief.document] * 6))
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {path, path.with_suffix(".sha256")}
    assert path.read_bytes() == task.given[DRAWING]
    assert str(source.job.seed) not in path.name


@pytest.mark.quick
def test_the_docs_name_only_tasks_that_exist(pytestconfig):
    pages = [pytestconfig.rootpath / "README.md", *pytestconfig.rootpath.glob("docs/*.md")]
    named = {name for page in pages for name in re.findall(r"\bJ\d+-\w+-[A-Z]\d", page.read_text("utf-8"))}
    assert named
    assert named <= {task.id for task in load_tasks()}
