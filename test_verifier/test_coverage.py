"""The mutants, taken together, leave no check or gate unwatched."""

import math
from functools import cache

import pytest

from steelenv.api import family_named
from steelenv.families.modelling.trials import RecipeTrial, mutant_trials
from steelenv.oracle.mutants import MUTANTS
from steelenv.verifier import gates
from steelenv.verifier.results import CHECKS, GATES, Measurement
from test_tasks.fixtures import fixture_tasks
from test_verifier.nc1_text import PLATE, nc1, outline

TASKS = {task.pieces[0].mark: task for task in fixture_tasks()}


@cache
def marks_of(name, tier="L1"):
    """Return the marks of the fixtures that a mutant applies to."""
    return {mark for mark, task in TASKS.items() if MUTANTS[name].variant(task.pieces[0], tier)}


def notices(trial):
    """Return whether a trial objects to its verdict."""
    try:
        trial.run()
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize("name", GATES + CHECKS)
def test_switching_off_a_check_or_gate_is_noticed(monkeypatch, name):
    trials = [trial for trial in mutant_trials(TASKS["p8"]) if name in trial.recipe.aim]
    assert not any(map(notices, trials))

    stop, passed = gates.stop, Measurement.passed.fget

    def stop_at_any_other(gate, reason, at=None):
        if gate != name:
            stop(gate, reason, at)

    monkeypatch.setattr(gates, "stop", stop_at_any_other)
    monkeypatch.setattr(Measurement, "passed", property(lambda check: check.name == name or passed(check)))
    assert any(map(notices, trials))


def test_blind_holes_applies_to_every_piece_with_through_holes():
    assert marks_of("blind_holes") == {
        m for m, t in TASKS.items() if any(not h.blind for h in t.pieces[0].holes)
    }


def test_swapped_diameters_applies_to_every_piece_with_two_sizes():
    def sizes(piece):
        circles = [o for element in piece.elements for o in element.openings if len(o.edges) == 2]
        return {hole.diameter for hole in piece.holes} | {
            2 * abs(circle.edges[0].radius) for circle in circles
        }

    with_two_sizes = {mark for mark, task in TASKS.items() if len(sizes(task.pieces[0])) > 1}
    # One of the two holes in p25 breaks the edge, and so is outline.
    assert marks_of("swapped_diameters") == with_two_sizes - {"p25"}


def test_swapped_diameters_spares_sizes_that_a_symmetry_exchanges(read):
    assert not MUTANTS["swapped_diameters"].variant(read(nc1(PLATE, "BO\n  v 40 50 18\n  v 160 50 22")), "L1")


@pytest.mark.parametrize(("tier", "limit"), [("L1", 1.0), ("L3", 1.6)])
def test_square_cope_corners_applies_to_every_inside_corner_past_the_limit(tier, limit):
    def largest(piece):
        radii = [-v.radius for element in piece.elements for v in element.outline.vertices]
        windows = [o for element in piece.elements for o in element.openings if len(o.edges) > 2]
        return max(radii + [v.radius for window in windows for v in window.vertices], default=0)

    expected = {mark for mark, task in TASKS.items() if largest(task.pieces[0]) * (math.sqrt(2) - 1) > limit}
    assert marks_of("square_cope_corners", tier) == expected
    assert ("b16" in expected) == (tier == "L1")


def test_mirror_hand_applies_to_every_piece_with_a_hand():
    # On the rest, the equivalent mirrored_without_a_hand shows that the mirror image passes.
    handed = "p21 p23 p24 p26 p27 a1 a4 a6 a8 a9 b2 b7 b9 b12 c2 c3 c4 r1 r3 r4 r5"
    assert marks_of("mirror_hand") == set(handed.split())


def test_two_bevels_of_one_width_and_different_depths_give_a_hand(tmp_path):
    ring = outline("v", (0, 0), (200, 0, 0, "13 3 -40 1.7"), (200, 100), (40, 100), (0, 60))
    path = tmp_path / "p1.nc1"
    path.write_text(nc1(PLATE, ring))
    task = family_named("modelling").task_of_file(path)
    verdicts = RecipeTrial(task=task, recipe=MUTANTS["mirror_hand"]).run()
    assert verdicts["L1"].failed == {"outline_shape"}


def test_a_wrong_verdict_is_reported_in_the_trades_words(monkeypatch):
    monkeypatch.setattr(gates, "stop", lambda gate, reason, at=None: None)
    with pytest.raises(AssertionError) as caught:
        RecipeTrial(task=TASKS["p8"], recipe=MUTANTS["no_holes"]).run()
    assert "no_holes on S1-p8-L1 must fail exactly has_features" in str(caught.value)
    assert "hole_count: 0 found for 2; missing: plate, hole near x=67 y=84" in str(caught.value)
