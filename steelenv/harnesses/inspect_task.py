"""Defines the task that `inspect eval steelenv/steelenv` runs.

Inspect imports this module in every project, so the rest of steelenv loads late.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

if TYPE_CHECKING:
    from steelenv.contract.tasks import Task

_METRICS = [mean(), stderr(cluster="piece")]


@inspect_ai.task
def steelenv(
    tier: str | list[str] | None = None,
    split: str | list[str] | None = None,
    family: str | list[str] | None = None,
    project: str | None = None,
    budget: int | None = None,
    sandbox: str = "full",
) -> inspect_ai.Task:
    """Return the benchmark as Inspect's task. Each argument is the --steelenv flag of the same name."""
    from steelenv.errors import InputError
    from steelenv.registry import checked_tasks, require_each, select
    from steelenv.report.logs import FORMAT, KEY
    from steelenv.runner.episode import Episode
    from steelenv.sandbox.isolation import chosen_by

    # Inspect reads `-T project=2024` as a number.
    offered = checked_tasks(None if project is None else str(project), sandbox)
    tasks = select(offered, split, tier, family, headline=True)
    require_each(tasks, split, tier, family)
    if not tasks:
        raise InputError("there is no task to play")
    with chosen_by("-T sandbox={}"):  # A bad budget or sandbox is refused before any model is paid.
        Episode(tasks[0], budget, sandbox=sandbox)

    tasks_by_id = {task.id: task for task in tasks}
    return inspect_ai.Task(
        [_sample(task, budget) for task in tasks],
        solver=_episode_solver(tasks_by_id, budget, sandbox),
        scorer=verdict(),
        version=max(task.version for task in tasks),
        metadata={KEY: {"format": FORMAT, "tasks": list(tasks_by_id)}},
    )


def _sample(task: "Task", budget: int | None) -> Sample:
    from steelenv.contract.discovery import family_named
    from steelenv.runner.episode import budget_of

    family = family_named(task.family)
    metadata = {"tier": task.tier, "kind": task.kind, "piece": family.cluster(task.id, ())}
    return Sample(family.prompt(task, budget_of(task, budget)), id=task.id, metadata=metadata)


def _episode_solver(tasks_by_id: Mapping[str, "Task"], budget: int | None, isolation: str) -> Solver:
    from steelenv.harnesses.inspect_loop import play

    # Inspect logs a solver's arguments, so this one takes none.
    @solver(name="episode")
    def episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            await play(tasks_by_id[str(state.sample_id)], state, budget, isolation)
            return state

        return solve

    return episode()


@scorer(metrics={"solved": _METRICS, "reward": _METRICS})
def verdict() -> Scorer:
    """Return the scorer, which reads the grade that the solver left in the sample's store."""

    async def score(state: TaskState, target: Target) -> Score:
        from steelenv.report.logs import KEY, packed_episode_of

        row = packed_episode_of(state.store.get(KEY), f"sample {state.sample_id}").row
        return Score(value={"solved": int(row.solved), "reward": row.reward}, explanation=row.text)

    return score
