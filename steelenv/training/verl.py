"""verl's reward function, and a row in the columns that verl reads. Nothing here imports verl."""

from collections.abc import Mapping
from typing import Any

from steelenv.errors import HarnessError, InputError
from steelenv.records import Record
from steelenv.runner.completions.calls import calls_in
from steelenv.runner.completions.replay import Rollout
from steelenv.runner.completions.scripts import script_in
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.batches import grade_batch
from steelenv.training.keys import naming_row

_SANDBOX_OPTION = "+reward.custom_reward_function.reward_kwargs.sandbox={}"
_PICTURE = "<image>"
"""verl puts a row's pictures where its prompt has this mark, and wants one mark for each."""


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    strict: bool = False,
    sandbox: str = "full",
    seconds: int | None = None,
    **_: Any,
) -> dict[str, float]:
    """Return the `score` that `Reward` gives, and `acc`, which is 1 when solved and otherwise 0.

    `ground_truth` is a row's key, or a task's id. verl has no way to be told of no reward, and any number
    would be learned from. So a fault that is not the model's raises.
    """
    shared_sandbox(sandbox).check(_SANDBOX_OPTION)
    facts = extra_info or {}
    budget = facts.get("budget")
    rollout = Rollout(
        calls=tuple(calls_in(solution_str)),
        script=script_in(solution_str),
        budget=None if budget is None else int(budget),  # It may come as one of NumPy's numbers.
    )
    [result] = grade_batch([(ground_truth, rollout)], sandbox=sandbox, seconds=seconds)
    if isinstance(result, HarnessError):  # It may pass, and to raise could end a long training.
        [result] = grade_batch([(ground_truth, rollout)], sandbox=sandbox, seconds=seconds)
    if isinstance(result, InputError | HarnessError):
        raise naming_row(result, facts.get("task_id"))
    solved = float(result.solved)
    return {"score": solved if strict else float(result.reward), "acc": solved}


def verl_row(row: Record) -> Record:
    """Return a row for one turn with verl's own columns, one of which takes the place of `key`."""
    [message] = row["prompt"]
    kept = {name: value for name, value in row.items() if name != "key"}
    return kept | {
        "prompt": [message | {"content": _PICTURE * len(row["images"]) + message["content"]}],
        "data_source": f"steelenv/{row['tier']}",
        "reward_model": {"style": "rule", "ground_truth": row["key"]},
        "extra_info": {"task_id": row["task_id"]},
    }
