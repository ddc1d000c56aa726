"""These tests check the gate's statistics against SciPy, by counting, and by simulation."""

import random
from dataclasses import replace
from itertools import combinations, product

import pytest
from scipy.stats import binomtest, fisher_exact

from steelenv.report.drops import FEWEST_CLUSTERS, LEVEL, Comparison, Pair, Tries, can_drop
from steelenv.report.statistics import sign_test
from test_runner.reports.simulated_gates import Scenario, share_failed


def pair(before, after, cluster=None):
    """Return a pair from two texts, with a letter for each episode: solved, failed or an error."""
    name = str(random.random())
    return Pair(
        task_id=name,
        cluster=cluster or name,
        before=Tries(solved=before.count("s"), graded=len(before)),
        after=Tries(solved=after.count("s"), graded=len(after) - after.count("e")),
        errors=after.count("e"),
    )


def single_tries(**counts):
    """Return the comparison of so many tasks of each kind, such as `sf` for solved then and failed now."""
    return Comparison([pair(*kind) for kind, count in counts.items() for _ in range(count)])


@pytest.mark.parametrize(("worse", "better"), [(4, 0), (5, 0), (6, 1), (7, 1), (19, 10), (20, 10), (3, 9)])
def test_single_tries_get_mcnemars_exact_test(worse, better):
    comparison = single_tries(sf=worse, fs=better, ss=30, ff=10)
    assert comparison.p == pytest.approx(binomtest(worse, worse + better, alternative="greater").pvalue)
    assert comparison.has_dropped == ((worse, better) in [(5, 0), (7, 1), (20, 10)])
    if worse > better:
        assert comparison.p == pytest.approx(sign_test(worse, better) / 2)


def test_a_run_with_no_flip_has_not_dropped():
    assert single_tries(ss=9, ff=9).p == 1


def test_the_tasks_of_one_piece_count_as_one():
    pairs = [pair("s", "f", cluster=f"piece {number % 4}") for number in range(40)]
    assert Comparison(pairs).p == 1 / 16
    assert not can_drop(pairs)
    assert can_drop([pair("s", "s") for _ in range(FEWEST_CLUSTERS)])


def test_p_is_the_larger_of_the_two_that_counting_gives():
    rng = random.Random(1)
    for _ in range(30):
        texts = [["".join(rng.choices("sf", k=rng.randint(1, 3))) for _ in "ab"] for _ in range(4)]
        pairs = [pair(*each, cluster=str(number % 3)) for number, each in enumerate(texts)]

        deals = product(*(combinations(before + after, len(after)) for before, after in texts))
        solved = [sum(hand.count("s") for hand in deal) for deal in deals]
        by_dealing = sum(count <= sum(each.after.solved for each in pairs) for count in solved) / len(solved)

        changes = [sum(each.change for each in pairs if each.cluster == name) for name in "012"]
        totals = [sum(signed) for signed in product(*((change, -change) for change in changes))]
        by_flipping = sum(total <= sum(changes) + 1e-9 for total in totals) / len(totals)

        assert Comparison(pairs).p == pytest.approx(max(by_dealing, by_flipping))


def test_a_rare_success_in_many_tries_is_no_drop_when_one_try_misses_it():
    """Each task has got worse, so a sign test would call this a drop. It is just what chance gives."""
    assert Comparison([pair("sffffffff", "f") for _ in range(8)]).p == pytest.approx((8 / 10 + 0.1) ** 8)


def test_errors_are_no_failures_and_cancel_no_drop():
    assert not single_tries(ss=90, se=10).has_dropped
    assert not single_tries(ss=90, se=10).errors_hide_a_drop()
    assert single_tries(ss=90, se=10).at_worst().has_dropped
    assert single_tries(ss=50, sf=5, fe=10, se=10).has_dropped


def test_errors_that_pick_out_solved_tasks_or_leave_too_few_may_hide_a_drop():
    assert fisher_exact([[10, 40], [0, 50]], alternative="greater").pvalue < 0.005
    assert single_tries(se=10, ss=40, ff=50).errors_hide_a_drop()
    assert not single_tries(se=6, fe=4, ss=44, ff=46).errors_hide_a_drop()
    assert single_tries(sf=4, se=2).errors_hide_a_drop()


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(tasks=60),
        Scenario(tasks=30, repeats_before=5, share=0.2),
        Scenario(tasks=30, repeats_after=5, share=0.9),
        Scenario(tasks=60, is_another_model=True, tasks_of_a_piece=4, repeats_after=2, errors=0.1),
    ],
)
def test_a_run_that_is_as_good_seldom_fails(scenario):
    assert share_failed(scenario, runs=300) <= LEVEL


@pytest.mark.release
@pytest.mark.parametrize(("tasks", "drop"), [(20, 0.45), (100, 0.18), (457, 0.07)])
def test_the_drop_that_the_docs_give_is_found_and_a_third_of_it_mostly_is_not(tasks, drop):
    scenario = Scenario(tasks=tasks, tasks_of_a_piece=2, drop=drop)
    assert share_failed(scenario, runs=200) >= 0.8
    assert share_failed(replace(scenario, drop=drop / 3), runs=200) < 0.5
