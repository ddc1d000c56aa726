"""Each assembly mutant's exact counts, and the same counts from the kernel alone."""

from functools import cache
from itertools import combinations

import cadquery as cq
import pytest

from steelenv.contacts.grade import grade
from steelenv.families.assembly.mutants import MUTANTS
from steelenv.families.registry import find_task
from test_tasks.assemblies.trials import TASKS, Trial

BEAM = "J60005-B127-A1"
"""A skewed shear tab, and then a stiffener on each side of the web."""
COUNTS = {
    "piece_left_out": (2 / 3, {"every_contact": 1, "right_pieces": 1}),
    "piece_doubled": (1 / 3, {"no_extra_contact": 2, "right_pieces": 1, "no_overlap": 1}),
    "piled_at_the_origin": (0, {"no_extra_contact": 3, "no_overlap": 6, "in_place": 3}),
    "on_the_far_side": (1, {"in_place": 1}),
    "slid_along": (1, {"in_place": 1}),
    "sunk_into_its_neighbour": (1, {"no_overlap": 1, "in_place": 1}),
    "turned_end_for_end": (1, {"in_place": 1}),
}
trial_of = cache(lambda name: Trial(find_task(name)))
mutants = pytest.mark.parametrize("name", MUTANTS)


@mutants
def test_its_reward_and_how_many_things_each_check_finds_wrong(name):
    trial, (reward, counts) = trial_of(BEAM), COUNTS[name]
    verdict = trial.grade(MUTANTS[name].placed(trial.key))
    assert (verdict.reward, verdict.solved, verdict.is_proven) == (pytest.approx(reward), False, True)
    assert {name: verdict.checks[name].measured for name in verdict.failed} == counts


@mutants
def test_the_kernel_counts_the_same_contacts_and_overlaps(name):
    trial = trial_of("J30302-B1015-A1")
    solids = list(map(cq.Shape.cast, trial.solids(placed := MUTANTS[name].placed(trial.key))))
    pairs = [(a, b) for a, b in combinations(solids, 2) if a.distance(b) <= 0.5]
    on_the_beam = min(sum(a is solids[0] for a, _ in pairs), 3)

    verdict = trial.grade(placed)

    assert (verdict.expected, verdict.correct, verdict.extra) == (3, on_the_beam, len(pairs) - on_the_beam)
    assert verdict.checks["no_overlap"].measured == sum(a.intersect(b).Volume() > 1 for a, b in pairs)


def test_a_mirrored_column_keeps_every_contact_and_is_not_solved():
    trial = trial_of("J36487-C107-A1")
    mirrored = [cq.Shape.cast(solid).mirror("XZ").wrapped for solid in trial.solids(trial.key.placed)]
    verdict = grade(trial.reference, mirrored)
    assert (verdict.reward, verdict.failed) == (1, {"in_place"})


@mutants
def test_it_applies_to_several_tasks(name):
    own = (task for task in TASKS if task.id.startswith("J60005"))
    assert sum(bool(task.script(f"mutant:{name}")) for task in own) >= 3
