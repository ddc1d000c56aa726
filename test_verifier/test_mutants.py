import pytest

from steelenv.families.modelling.folders import fixture_tasks
from steelenv.families.modelling.trials import mutant_trials
from steelenv.plugin.matrix import run_mutant


@pytest.mark.parametrize(
    "trial", [t for task in fixture_tasks() for t in mutant_trials(task)], ids=lambda t: t.id
)
def test_mutant(trial, request):
    run_mutant(trial, request.node)
