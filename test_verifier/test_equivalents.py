from collections import Counter

import pytest

from steelenv.families.modelling.folders import fixture_tasks
from steelenv.families.modelling.trials import equivalent_trials
from steelenv.oracle.equivalents import EQUIVALENTS

TRIALS = [trial for task in fixture_tasks() for trial in equivalent_trials(task)]


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial.id)
def test_equivalent(trial):
    assert all(verdict.solved for verdict in trial.run().values())


def test_every_equivalent_is_tried_on_three_pieces():
    tried = Counter(trial.recipe.name for trial in TRIALS)
    assert [name for name in EQUIVALENTS if tried[name] < 3] == []
