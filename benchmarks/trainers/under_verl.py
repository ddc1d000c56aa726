"""verl's own dataset class reads an export, and its own loader and reward managers score answers to it."""

import asyncio
import tempfile
from pathlib import Path

import numpy as np
import torch
import verl
from hydra import compose, initialize_config_dir
from omegaconf import DictConfig
from transformers import AutoTokenizer
from verl.experimental.reward_loop.reward_manager.base import RewardManagerBase
from verl.trainer.ppo.reward import load_reward_manager
from verl.utils.dataset.rl_dataset import RLHFDataset

import steelenv
from benchmarks.trainers.cases import compare, export, partial_script

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = [
    "reward.custom_reward_function.path=pkg://steelenv.training.verl",
    "reward.num_workers=1",
    "data.max_prompt_length=16384",
    "data.max_response_length=8192",
]
"""These are the ones in the docs."""
RATE_LIMITED = [
    "reward.reward_manager.source=importlib",
    "reward.reward_manager.module.path=pkg://steelenv.training.verl_manager",
    "reward.reward_manager.name=RateLimited",
]


def config_with(*settings: str) -> DictConfig:
    with initialize_config_dir(str(Path(verl.__file__).parent / "trainer" / "config"), version_base=None):
        return compose("ppo_trainer", [*SETTINGS, *settings])


def answers_to(row: dict) -> dict[str, str]:
    scripts = {"oracle": row["oracle"], "partial": partial_script(row["reward_model"]["ground_truth"])}
    return {how: f"Here it is.\n```python\n{code}```" for how, code in scripts.items()} | {"nothing": "No."}


def sample(row: dict, answer: str, tokenizer: AutoTokenizer) -> verl.DataProto:
    """Return a finished rollout, as verl's agent loop hands it to a reward manager."""
    tokens = torch.tensor([tokenizer.encode(answer)])
    columns = {name: np.array([row[name]], object) for name in ("data_source", "reward_model", "extra_info")}
    return verl.DataProto.from_dict({"responses": tokens, "attention_mask": torch.ones_like(tokens)}, columns)


async def score(rows: list[dict], tokenizer: AutoTokenizer, *settings: str, strict: bool = False) -> None:
    """Score all the answers at once, so that they come on many threads."""
    config = config_with(*settings, f"+reward.custom_reward_function.reward_kwargs.strict={strict}")
    name = config.reward.reward_manager.name
    manager = load_reward_manager(config, tokenizer)
    cases = [(row, how, answer) for row in rows for how, answer in answers_to(row).items()]
    results = await asyncio.gather(
        *(manager.run_single(sample(row, text, tokenizer)) for row, _, text in cases)
    )
    for (row, how, answer), result in zip(cases, results, strict=True):
        [ours] = steelenv.Reward(strict=strict)([answer], key=[row["reward_model"]["ground_truth"]])
        compare(f"{name} {row['tier']} {how}{' strictly' if strict else ''}", result["reward_score"], ours)
        assert result["reward_extra_info"]["acc"] == (how == "oracle")

    damaged = rows[0] | {"reward_model": {"ground_truth": rows[0]["reward_model"]["ground_truth"][:-9]}}
    compare(f"{name} fault", await reward_or_none(manager, sample(damaged, "No.", tokenizer)), None)


async def reward_or_none(manager: RewardManagerBase, rollout: verl.DataProto) -> float | None:
    try:
        return (await manager.run_single(rollout))["reward_score"]
    except (steelenv.InputError, steelenv.HarnessError) as error:
        print(error)
        return None


async def out_of_time(row: dict, tokenizer: AutoTokenizer) -> None:
    """A right answer is graded too slowly for the manager. verl's own gives it 0."""
    rollout = sample(row, answers_to(row)["oracle"], tokenizer)
    too_short = "+reward.timeout=0.001"
    ours = load_reward_manager(config_with(*RATE_LIMITED, too_short), tokenizer)
    compare("RateLimited timeout, fault", await reward_or_none(ours, rollout), None)
    theirs = load_reward_manager(config_with("reward.reward_manager.name=rate_limited", too_short), tokenizer)
    print(f"verl's own rate_limited gives it {await reward_or_none(theirs, rollout)}.")


def main(scratch: Path) -> None:
    export(scratch / "rows", ["L1", "L3"], 3, "--format=verl")
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    files = [str(path) for path in scratch.glob("rows/*.parquet")]
    # It wants a processor for pictures, but uses one only to filter out long prompts, which is off.
    dataset = RLHFDataset(files, tokenizer, config_with().data, processor=tokenizer)
    table, drawing = rows = [dataset[0], dataset[1]]
    assert isinstance(table["raw_prompt"][0]["content"], str)
    assert [part["type"] for part in drawing["raw_prompt"][0]["content"]] == ["image", "text"]
    asyncio.run(score(rows, tokenizer))
    asyncio.run(score(rows[:1], tokenizer, "reward.reward_manager.name=dapo", strict=True))
    asyncio.run(score(rows[:1], tokenizer, *RATE_LIMITED))
    asyncio.run(out_of_time(table, tokenizer))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
