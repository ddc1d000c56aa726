"""The design tasks of each level: their sizes, their papers, their grades and their mutants."""

import csv
import hashlib
import io
import random
from dataclasses import replace
from pathlib import Path

import pypdfium2 as pdfium
import pytest

from steelenv import HarnessError
from steelenv.api import family_named
from steelenv.cad.builds import MOST_CHARACTERS
from steelenv.families.design.connections.optimum import with_marks
from steelenv.families.design.flaws import flawed_design
from steelenv.families.design.generate import generate_key
from steelenv.families.design.grade import broken_constraints, states_of
from steelenv.families.design.keys import KEY, MOST_BYTES, read_key
from steelenv.families.design.ladder import LEVELS
from steelenv.families.design.levels import level_key
from steelenv.families.design.modes import label
from steelenv.families.design.mutants import EVERY_MUTANT, LEVEL_MUTANTS
from steelenv.families.design.papers.folder import PLAN
from steelenv.families.design.scripts import Answer
from steelenv.families.design.tasks import TIER
from test_tasks.designs.levels import (
    BUILDING,
    SCARCE_BARS,
    SEED,
    SHARED_BOLTS,
    key_at,
    parametrize_levels,
    task_at,
)
from test_tasks.playing import play
from test_verifier.designs.answers import TASKS, graded

FAMILY = family_named("design")
PINNED_LEVELS = (1, 2, 3, 5, SHARED_BOLTS, SCARCE_BARS)


@parametrize_levels(default=(1, 3, SHARED_BOLTS))
def test_the_oracle_solves_a_task_of_the_levels_size_within_every_cap(level):
    task = task_at(level)
    assert task.size == pytest.approx(TIER.size_at(level), rel=0.04)
    assert len(task.key[KEY]) < MOST_BYTES / 2
    assert len(FAMILY.oracle_answer(task, None)) < MOST_CHARACTERS / 2
    assert FAMILY.least_budget(task) <= FAMILY.budget(task) / 2
    verdict = play("oracle", task, FAMILY.budget(task)).verdict
    assert verdict.solved, verdict
    assert verdict.reward == 1


@pytest.mark.parametrize("level", PINNED_LEVELS)
def test_a_seed_gives_the_same_key_on_every_machine_and_no_file_shows_it(level, snapshot):
    task = task_at(level)
    files = [*task.key.values(), *task.given.values(), FAMILY.prompt(task, 32).encode()]
    assert not any(str(SEED).encode() in content for content in files)
    assert hashlib.sha256(task.key[KEY]).hexdigest() == snapshot


@pytest.mark.release
def test_a_seed_gives_the_same_building_on_every_machine():
    """This is no snapshot, since a run that left it out would fail for an unused one."""
    expected = "a811991581649989092e76fb000127e70e84c3b631fa2f35449eb27f0ccf1d3d"
    assert hashlib.sha256(task_at(12).key[KEY]).hexdigest() == expected


def test_a_frozen_task_keeps_its_budgets_and_has_its_size():
    assert {(FAMILY.budget(task), FAMILY.least_budget(task)) for task in TASKS} == {(32, 1)}
    assert {task.size for task in TASKS if task.kind in ("joint", "beam")} == {1, 2}
    assert FAMILY.budget(task_at(SCARCE_BARS)) > FAMILY.budget(task_at(SHARED_BOLTS)) > 32


def test_a_fresh_task_is_on_no_job_that_is_taken():
    job = key_at(3).job
    assert level_key(LEVELS[2], SEED, taken={job}).job != job


@pytest.mark.slow
def test_the_seed_of_a_frozen_task_gives_another_job_once_that_one_is_taken():
    job = read_key(TASKS[0]).job
    assert generate_key("design 1", "joint", 0, taken={job}).key.job != job


@parametrize_levels(default=(5, SCARCE_BARS), levels=range(5, 13))
def test_the_plans_and_the_member_schedule_show_every_member_and_its_supports(level):
    key, papers = key_at(level), task_at(level).given
    rows = {
        row["mark"]: row for row in csv.DictReader(io.StringIO(papers["S-202-member-schedule.csv"].decode()))
    }
    sections = {row.split(",")[0] for row in papers["sections.csv"].decode().split()}
    for page, floor in zip(pdfium.PdfDocument(papers[PLAN]), key.floors, strict=True):
        words = " ".join(page.get_textpage().get_text_bounded().split())
        assert {shape.name for shape in floor.shapes} <= sections
        for member in floor.members:
            assert f"{member.mark} {member.section}" in words
            row = rows.pop(member.mark)
            assert (row["start support"], row["end support"]) == member.supports
            assert (float(row["end x (in)"]), float(row["end y (in)"])) == member.end
    assert not rows


def check_mutant(name, key):
    """Return whether the mutant applies, and require that it then fails just what it names."""
    mutant = EVERY_MUTANT[name]
    answer = mutant.answer_to(key)
    if answer is None or name == "solid_disagrees":  # Solids are taken as right here.
        return False
    verdict = graded(key, answer)
    assert verdict.failed == mutant.fails, f"{name}: {verdict}"
    assert label(key, verdict, answer.loads or key.loads).mode == mutant.mode, name
    return True


@pytest.mark.parametrize("name", LEVEL_MUTANTS)
def test_a_mutant_of_the_higher_levels_is_caught_and_documented(name):
    assert check_mutant(name, key_at(SCARCE_BARS))
    assert f"`{name}`" in (Path(__file__).parents[2] / "docs" / "design.md").read_text()
    assert not any(FAMILY.mutant(name, task) for task in TASKS)


@pytest.mark.release
@pytest.mark.parametrize("name", LEVEL_MUTANTS)
def test_a_mutant_of_the_higher_levels_applies_to_three_tasks(name):
    keys = [key_at(SCARCE_BARS), key_at(BUILDING), key_at(SCARCE_BARS, seed=1), key_at(SCARCE_BARS, seed=2)]
    assert sum(check_mutant(name, key) for key in keys) >= 3


@parametrize_levels(default=(), levels=range(4, BUILDING + 1))
def test_each_mutant_fails_what_it_names(level):
    assert sum(check_mutant(name, key_at(level)) for name in EVERY_MUTANT) > len(EVERY_MUTANT) / 2


def test_a_design_that_beats_the_best_known_is_solved_and_says_by_how_much():
    key = key_at(SHARED_BOLTS)
    dear = EVERY_MUTANT["each_joint_alone"].answer(key).design
    beaten = replace(key, optimum=dict(dear))
    verdict = graded(beaten, Answer(key.optimum))
    assert verdict.solved
    assert verdict.reward == 1
    assert verdict.figures["cost over best known"] == pytest.approx(
        key.least_cost / beaten.least_cost, abs=1e-6
    )
    assert verdict.figures["cost over lower bound"] >= 1
    assert f"${beaten.least_cost - key.least_cost:,.2f}, or " in verdict.text
    assert "under the best known" in verdict.text


def test_a_safe_design_under_the_lower_bound_is_our_fault():
    key = key_at(SHARED_BOLTS)
    with pytest.raises(HarnessError, match="under the lower bound"):
        graded(replace(key, lower_bound=key.least_cost + 0.01), Answer(key.optimum))


def test_the_margin_of_the_prompt_is_the_one_that_is_graded():
    key = key_at(SCARCE_BARS)
    assert "at most 1% more than the best known" in FAMILY.prompt(task_at(SCARCE_BARS), 32)
    unlimited = replace(key, yard=replace(key.yard, scarce=()))
    name = next(iter(key.optimum))
    one_more_mark = with_marks(key.optimum) | {name: key.optimum[name]._replace(mark="extra")}
    excess = key.problem.cost(one_more_mark) / key.least_cost - 1
    solved = [
        graded(replace(unlimited, margin=share * excess), Answer(one_more_mark)).solved
        for share in (0.99, 1.01)
    ]
    assert solved == [False, True]


def test_the_workbook_needs_every_load_but_only_the_samples_capacities():
    key = key_at(SHARED_BOLTS)
    answer = Answer(key.optimum)
    sheets = answer.sheets(key)
    assert {row[0] for row in sheets["Checks"][1:]} == set(key.sampled_joints)
    outside = next(name for name in key.scope if name not in key.sampled_joints)
    assert graded(key, answer, sheets | {"Checks": [*sheets["Checks"], (outside, "weld", "J9.9", 1)]}).solved
    loads = [row for row in sheets["Loads"] if row[0] != outside]
    assert graded(key, answer, sheets | {"Loads": loads}).failed == {"loads", "sources"}
    assert graded(key, answer, sheets | {"Summary": sheets["Summary"][:-1]}).failed == {"governing"}


@parametrize_levels(default=(1, 2, SHARED_BOLTS), levels=range(1, BUILDING + 1))
def test_flawed_spoils_each_joint_by_its_chance_and_each_spoiled_joint_is_unsafe(level):
    key, chance = key_at(level), 0.3
    for seed in range(12):
        design, twin = flawed_design(key, chance, random.Random(seed)), random.Random(seed)
        spoiled = {name for name in key.scope if twin.random() < chance}
        assert {name for name in key.scope if design[name] != key.optimum[name]} == spoiled
        faults = broken_constraints(key, design, states_of(key, design))
        assert spoiled <= {name for by_joint in faults.values() for name in by_joint}
        assert bool(faults) == bool(spoiled)
