import pytest

from steelenv import load_tasks
from steelenv.families.modelling.trials import mutant_trials
from steelenv.plugin.matrix import run_mutant


@pytest.mark.parametrize(
    "trial", [t for task in load_tasks() for t in mutant_trials(task)], ids=lambda t: t.id
)
def test_mutant(trial, request):
    run_mutant(trial, request.node)
