"""`Reward` is a reward function with the signature that TRL's GRPO trainer calls."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from steelenv.errors import InputError
from steelenv.registry import Folder
from steelenv.runner.completions.messages import Completion
from steelenv.runner.completions.replay import Rollout
from steelenv.runner.episode import require_budget
from steelenv.training.batches import Result, grade_batch
from steelenv.training.keys import naming_row
from steelenv.training.pool import Pool, sandbox_of

_last_batch: tuple[object, list[Result]] = (None, [])
"""A trainer with both rewards asks about each batch twice, so the last question and its answer are kept."""


@dataclass(frozen=True)
class Reward:
    """This reward function gives the task's own reward, or if `strict`, 1 when solved and otherwise 0."""

    _: KW_ONLY
    strict: bool = False
    project: Folder | None = None
    sandbox: str = "full"
    seconds: int | None = None
    budget: int | None = None
    """A completion's episode was allowed so many calls. With None, it had its row's number, or its task's."""
    pool: Pool | None = None
    """Its workers do the grading. With None, this process does."""

    def __post_init__(self) -> None:
        if self.budget is not None:
            require_budget(self.budget)
        sandbox_of(self.pool, self.sandbox, 'Reward(sandbox="{}")')

    @property
    def __name__(self) -> str:
        """The name that a trainer logs it under."""
        return "steelenv_solved" if self.strict else "steelenv_checks"

    def __call__(self, completions: Sequence[Completion], **columns: Any) -> list[float | None]:
        """Return each completion's reward, or None if it cannot be graded.

        Its task is in the column `key`, or else in `task_id`.
        """
        count = len(completions)
        if "key" not in columns and "task_id" not in columns:
            raise InputError("the reward needs a `key` or a `task_id` for each completion")
        ids = _column(columns, "task_id", count)
        tasks = [key or task_id for key, task_id in zip(_column(columns, "key", count), ids, strict=True)]
        budgets = _column(columns, "budget", count)
        # In a mixed dataset, a row with neither belongs to another reward.
        ours = [index for index, task in enumerate(tasks) if task]
        samples = [(tasks[index], self._rollout(completions[index], budgets[index])) for index in ours]
        results = self._grade(samples)
        rewards: list[float | None] = [None] * count
        for index, result in zip(ours, results, strict=True):
            if isinstance(result, Exception):
                warn_of_no_reward(naming_row(result, ids[index]))
            else:
                rewards[index] = float(result.solved) if self.strict else result.reward
        return rewards

    def _rollout(self, completion: Completion, budget: int | None) -> Rollout:
        return Rollout.of(completion, self.budget or budget)

    def _grade(self, samples: list[tuple[Any, Rollout]]) -> list[Result]:
        global _last_batch
        question = (samples, self.project, self.sandbox, self.seconds)
        last_question, results = _last_batch
        if question != last_question or any(isinstance(result, Exception) for result in results):
            results = grade_batch(
                samples, project=self.project, sandbox=self.sandbox, seconds=self.seconds, pool=self.pool
            )
            _last_batch = question, results
        return results


def warn_of_no_reward(error: Exception) -> None:
    warnings.warn(f"steelenv gives a sample no reward: {error}", stacklevel=3)


def _column(columns: Mapping[str, Any], name: str, count: int) -> list[Any]:
    """Return a value for each completion, which is None if the dataset has no such column."""
    values = list(columns.get(name, [None] * count))
    if len(values) != count:
        raise InputError(f"there are {count} completions, but not as many values of `{name}`")
    return values
