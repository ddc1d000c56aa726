"""The search for the best known design, and its bound, against an exact solver and against the grader."""

import random
from dataclasses import replace

import numpy as np
import pytest

from steelenv.families.design.connections.bars import Yard, bars_taken, pieces_in_a_bar, shortages
from steelenv.families.design.connections.details import OPTIONS, JointDetail, ShearFitting, Stock
from steelenv.families.design.connections.optimum import InfeasibleError, optimum, sound_fittings
from steelenv.families.design.connections.rules import least_copes
from steelenv.families.design.grade import joint_faults
from steelenv.families.design.keys import read_key
from steelenv.families.design.ladder import SPREADS_IN_A_MARGIN
from steelenv.families.design.search import tables
from steelenv.families.design.search.best import best_known
from steelenv.families.design.search.tables import UNITS_IN_A_DOLLAR, tables_of
from test_tasks.designs.exact import solve
from test_tasks.designs.levels import SHARED_BOLTS, key_at, parametrize_levels, spread_of_search
from test_tasks.sample import parametrize_tasks
from test_verifier.designs.answers import TASKS, first


@pytest.fixture
def keep_every_fitting(monkeypatch):
    """Return a function that turns off the pruning of dominated fittings."""
    return lambda: monkeypatch.setattr(tables, "_undominated", lambda fittings, *_: np.arange(len(fittings)))


def some_webs(key, count, yard):
    """Return the problem of the first few shared webs alone."""
    partners = dict(list(key.problem.partners.items())[: 2 * count])
    return replace(
        key.problem, joints={name: key.joints[name] for name in partners}, partners=partners, yard=yard
    )


@parametrize_tasks(TASKS, default=[first("beam")])
def test_it_finds_a_frozen_tasks_proven_optimum(task):
    key = read_key(task)
    best = best_known(key.problem)
    assert best.lower_bound <= key.least_cost == pytest.approx(key.problem.cost(best.design))


@parametrize_levels(default=(1, 2, 3), levels=range(1, SHARED_BOLTS))
def test_it_finds_the_optimum_of_a_level_that_only_marks_couple(level):
    key = key_at(level)
    assert key.least_cost == pytest.approx(key.problem.cost(optimum(key.joints, key.loads, key.criteria)))


def test_it_finds_the_optimum_of_a_floor_with_shared_bolts():
    key = key_at(SHARED_BOLTS)
    exact = solve(tables_of(key.problem))
    assert exact.is_proven
    assert key.lower_bound <= key.least_cost == pytest.approx(exact.cost)


@pytest.mark.parametrize("webs", [2, pytest.param(8, marks=pytest.mark.release)])
def test_it_finds_the_optimum_when_the_size_that_it_wants_is_gone(webs):
    problem = some_webs(key_at(SHARED_BOLTS), webs, Yard())
    plenty = best_known(problem).design
    ((stock, bars),) = bars_taken(plenty).most_common(1)
    short = replace(problem, yard=Yard(scarce=((stock, bars - 1),)))
    best, exact = best_known(short), solve(tables_of(short))
    assert not shortages(best.design, short.yard)
    assert problem.cost(plenty) <= short.cost(best.design) == pytest.approx(exact.cost)
    assert best.lower_bound <= exact.cost


def test_a_yard_with_nothing_has_no_design():
    key = key_at(SHARED_BOLTS)
    empty = Yard(scarce=tuple((stock, 0) for stock in key.criteria.stock))
    with pytest.raises(InfeasibleError, match="bars"):
        best_known(some_webs(key, 1, empty))


@pytest.mark.release
@pytest.mark.parametrize("webs", [1, 3])
def test_the_fittings_that_are_pruned_make_no_design_cheaper(webs, keep_every_fitting):
    problem = some_webs(key_at(SHARED_BOLTS), webs, Yard())
    pruned = tables_of(problem)
    keep_every_fitting()
    whole = tables_of(problem)
    assert len(pruned.fittings) < len(whole.fittings) / 2
    assert solve(pruned).cost == pytest.approx(solve(whole).cost)


def test_the_tables_have_just_the_angles_that_the_grader_lets_share_bolts_at_its_price(keep_every_fitting):
    """The bound holds only if no safe pair is missing."""
    key, rng = key_at(SHARED_BOLTS), random.Random(0)
    keep_every_fitting()
    listed, names = tables_of(key.problem), list(key.joints)
    numbers = {fitting: number for number, fitting in enumerate(listed.fittings)}
    angles = [fitting for fitting in sound_fittings(key.criteria) if fitting.is_angle and fitting.rows < 6]
    outcomes = []
    while len(outcomes) < 600:
        web, one = rng.choice(listed.webs), rng.choice(angles)
        other = one._replace(
            rows=one.rows + rng.choice((-1, -1, 0, 1, 1)), pitch=rng.choice([one.pitch] * 5 + [3])
        )
        if other not in numbers:
            continue
        fittings = {names[web.one]: one, names[web.other]: other}
        safe = [design for top in OPTIONS["top"] if is_safe(key, design := detailed(key, fittings, top))]
        prices = web.prices[(web.angles_of_one == numbers[one]) & (web.angles_of_other == numbers[other])]
        assert len(prices) == bool(safe), fittings
        if safe:
            marks = 2 * key.criteria.prices.mark
            assert prices[0] / UNITS_IN_A_DOLLAR + marks == pytest.approx(key.problem.cost(safe[0]))
        outcomes.append(bool(safe))
    assert 20 < sum(outcomes) < 580


def detailed(key, fittings, top):
    return {
        name: JointDetail(name, fitting, top, copes=least_copes(key.joints[name], key.criteria))
        for name, fitting in fittings.items()
    }


def is_safe(key, design):
    states = {name: key.problem.capacities(design, name) for name in design}
    return not any(any(joint_faults(key, design, states, name)) for name in design)


@parametrize_levels(default=(SHARED_BOLTS,), levels=range(SHARED_BOLTS, 13))
def test_one_search_with_other_luck_comes_well_within_the_margin(level):
    key = key_at(level)
    assert SPREADS_IN_A_MARGIN * spread_of_search(key, other_seeds=[1]) <= key.margin


@pytest.mark.quick
def test_each_mark_is_cut_from_whole_bars_of_its_own():
    plate = ShearFitting(Stock(0.25, 4), bolt=0.75, rows=4, pitch=3, edge=1.5, line=2)
    angle = plate._replace(stock=Stock(0.25, 3, 3), gauge=1.75)
    assert pieces_in_a_bar(plate) == 19  # Twenty are just 20 feet, with nothing for the saw.
    counts = {("p1", plate): 19, ("p2", plate): 1, ("a1", angle): 10}
    design = {
        f"{mark}-{number}": JointDetail(mark, fitting, top=3)
        for (mark, fitting), joints in counts.items()
        for number in range(joints)
    }
    assert bars_taken(design) == {plate.stock: 2, angle.stock: 2}
    assert shortages(design, Yard(scarce=((plate.stock, 2), (angle.stock, 1)))).keys() == {angle.stock}
