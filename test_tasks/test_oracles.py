import pytest

from steelenv import load_tasks
from steelenv.families.modelling.frozen import frozen_list, task_hash
from steelenv.families.modelling.trials import run_oracle

HASHES = {row["id"]: row["hash"] for row in frozen_list()["tasks"]}


# By id, and so by job: a worker then rebuilds fewer of them.
@pytest.mark.parametrize(
    "task", sorted(load_tasks(family="modelling"), key=lambda task: task.id), ids=lambda task: task.id
)
def test_task(task):
    assert run_oracle(task).solved
    # A drawing is held to its own hash whenever it is made.
    assert task_hash(task, task.job.hashes.get(task.brief.document, "")) == HASHES[task.id]
