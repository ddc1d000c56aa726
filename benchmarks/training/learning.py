"""Trains SmolLM2-135M on the oracle's transcripts, and measures its reward on unseen tasks before and after.

Each stage is kept in the folder, so a second run does only what is missing.
"""

import argparse
import json
import statistics
from pathlib import Path

from datasets import Dataset
from transformers import PreTrainedTokenizerBase

from benchmarks.training.exports import exported
from benchmarks.training.models import TEXT_MODEL, load_text_model, load_tokenizer
from benchmarks.training.play import MOST_TOKENS, play
from benchmarks.training.printed import printed_export
from benchmarks.training.supervised import train

UNSEEN_TASKS = 24
SPARE_TASKS = 6
"""A plain plate may come again under another seed, and is then left out."""


def training_rows(folder: Path) -> Dataset:
    """Return the first rows of the export that docs/training.md opens with."""
    return printed_export(folder, "steel-train")


def trained_model(folder: Path) -> Path:
    """Return the trained model's folder."""
    path = folder / "text-model"
    if not path.exists():
        tokenizer = load_tokenizer()
        train(load_text_model(), tokenizer, training_rows(folder)).save_pretrained(path)
        tokenizer.save_pretrained(path)
    return path


def unseen_rows(folder: Path) -> list[dict]:
    """Return rows of another seed, whose answers differ from each other and from every training row's."""
    arguments = f"--transcripts --tier L0 --level 1 --tasks {UNSEEN_TASKS + SPARE_TASKS} --seed 2"
    seen = {_answer(row) for row in training_rows(folder)}
    rows = {_answer(row): row for row in exported(folder / "unseen", arguments) if _answer(row) not in seen}
    assert len(rows) >= UNSEEN_TASKS
    return list(rows.values())[:UNSEEN_TASKS]


def _answer(row: dict) -> str:
    """Return the oracle's script without its comments, which hold the piece's mark."""
    return "\n".join(line for line in row["oracle"].splitlines() if not line.startswith("#"))


def episodes(model: str | Path, rows: list[dict], path: Path) -> list[dict]:
    """Return what came of each row."""
    if not path.exists():
        chats = play(load_text_model(model), load_tokenizer(), rows)
        results = [
            {
                "size": row["size"],
                "reward": chat.environment.get_reward(),
                "solved": chat.environment.verdict.solved,
                "is_cut_off": chat.written == MOST_TOKENS,
                "messages": chat.messages,
            }
            for row, chat in zip(rows, chats, strict=True)
        ]
        path.write_text(json.dumps(results, indent=1))
    return json.loads(path.read_text())


def report(name: str, results: list[dict]) -> None:
    rewards = [result["reward"] for result in results]
    callers = sum(any(message["role"] == "tool" for message in result["messages"]) for result in results)
    print(
        f"{name}: mean reward {statistics.mean(rewards):.3f}; of {len(results)} episodes, "
        f"{callers} call a tool and {sum(result['is_cut_off'] for result in results)} are cut off"
    )
    for size in sorted({result["size"] for result in results}):
        solved = [result["solved"] for result in results if result["size"] == size]
        print(f"  with {size} holes, {sum(solved)} of {len(solved)} are solved", flush=True)


def tokens_of_oracle(row: dict, tokenizer: PreTrainedTokenizerBase) -> int:
    encoded = tokenizer.apply_chat_template(row["messages"], return_assistant_tokens_mask=True)
    return sum(encoded["assistant_masks"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    model = trained_model(folder)
    rows = unseen_rows(folder)
    tokenizer = load_tokenizer()
    longest = max(tokens_of_oracle(row, tokenizer) for row in rows)
    print(f"the oracle writes at most {longest} tokens, and a model may write {MOST_TOKENS}")
    assert longest < MOST_TOKENS
    report("after", episodes(model, rows, folder / "after.json"))
    report("before", episodes(TEXT_MODEL, rows, folder / "before.json"))


if __name__ == "__main__":
    main()
