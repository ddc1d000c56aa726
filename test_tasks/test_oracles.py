import pytest

from steelenv import load_tasks
from steelenv.families.modelling.prompts import prompt
from steelenv.families.modelling.trials import run_oracle


@pytest.mark.parametrize("task", load_tasks(), ids=lambda task: task.id)
def test_task(task, snapshot):
    verdict = run_oracle(task)

    assert verdict.solved
    assert prompt(task.pieces[0], task.tier, budget=32) == snapshot(name="prompt")
    # Two decimals, since the last digits differ between machines.
    rows = [f"{check.name} {check.measured:.2f} of {check.limit:g}" for check in verdict.checks.values()]
    assert "\n".join([str(verdict), *rows, ""]) == snapshot(name="verdict")
