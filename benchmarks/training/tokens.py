"""Checks what a trainer makes of the rows: the length of the right answers, and the schemas of the tools."""

import argparse
import re
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import PreTrainedTokenizerBase
from transformers.utils import get_json_schema
from trl import GRPOConfig

import steelenv
from benchmarks.training.exports import exported
from benchmarks.training.models import load_tokenizer
from benchmarks.training.printed import TASKS, example, printed_export
from steelenv.records import Record

LOST_KEYWORDS = {"minimum", "maximum", "minItems", "maxItems", "additionalProperties"}
"""A method's hints cannot say these, so the schemas that TRL shows lack them."""


def answer_lengths(rows: Dataset, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    return [
        len(tokenizer.encode(f"```python\n{script}```{tokenizer.eos_token}")) for script in rows["oracle"]
    ]


def episode_lengths(rows: Dataset, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """Return the tokens after each prompt. TRL counts the tools' replies as part of a completion."""
    lengths = []
    for row in rows:
        prompt = tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True)
        episode = tokenizer.apply_chat_template(row["messages"])
        lengths.append(len(episode["input_ids"]) - len(prompt["input_ids"]))
    return lengths


def check_lengths(name: str, lengths: list[int], words_of_example: str) -> bool:
    """Print how many fit in TRL's default length and in the example's, and return whether all fit in that."""
    limit = int(re.findall(r"max_completion_length=(\d+)", example(words_of_example))[0])
    fits = [
        f"{sum(length <= most for length in lengths)} fit in {most}"
        for most in (GRPOConfig.max_completion_length, limit)
    ]
    print(f"{name}: of {len(lengths)}, {' and '.join(fits)}; the longest has {max(lengths)} tokens")
    return max(lengths) <= limit


def check_schemas() -> bool:
    """Print each method that transformers reads unlike its schema, and return whether there is none."""
    first_tasks = {task.tier: task for task in reversed(steelenv.load_tasks())}
    are_same = True
    for tier, task in sorted(first_tasks.items()):
        schemas = steelenv.Episode(task).tools
        environment = steelenv.Environment(tools=[{"function": schema} for schema in schemas])
        for schema in schemas:
            read = get_json_schema(getattr(environment, schema["name"]))["function"]
            if _comparable(read, schema) != _comparable(schema, schema):
                print(f"{tier}: the row has {schema}, but transformers reads {read}")
                are_same = False
        print(f"{tier}: compared {len(schemas)} tools")
    return are_same


def _comparable(schema: Record, original: Record) -> Record:
    """Return what both forms can say. A method makes up words for an argument that has none."""
    arguments = {name: _kept(each) for name, each in schema["parameters"]["properties"].items()}
    for name, argument in original["parameters"]["properties"].items():
        if "description" not in argument:
            arguments[name].pop("description", None)
    return schema | {"parameters": arguments, "required": set(schema["parameters"].get("required", []))}


def _kept(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {keyword: _kept(each) for keyword, each in value.items() if keyword not in LOST_KEYWORDS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    tokenizer = load_tokenizer()
    with_tools, in_one_turn = "steelenv.environments(dataset", "reward_funcs=[steelenv.Reward()]"
    episodes = printed_export(folder, "steel-train")
    answers = printed_export(folder, "steel-one-turn")
    modelling = exported(folder / "modelling", f"--transcripts --tasks {TASKS} --seed 1")
    results = [
        check_lengths("steel-train's episodes", episode_lengths(episodes, tokenizer), with_tools),
        check_lengths("steel-one-turn's answers", answer_lengths(answers, tokenizer), in_one_turn),
        check_lengths("answers of every modelling tier", answer_lengths(modelling, tokenizer), in_one_turn),
        check_lengths("their episodes, less pictures", episode_lengths(modelling, tokenizer), with_tools),
        check_schemas(),
    ]
    assert all(results)


if __name__ == "__main__":
    main()
