"""Runs the examples of docs/training.md as the page prints them, but for their size."""

import re
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import trl
from datasets import Dataset

from benchmarks.training.exports import exported

PAGE = Path(__file__).parents[2] / "docs" / "training.md"
TASKS = 40
ON_A_PROCESSOR = {
    "use_cpu": True,
    "bf16": False,
    "activation_checkpointing": False,
    "per_device_train_batch_size": 1,
    "logging_steps": 1,
    "save_strategy": "no",
    "disable_tqdm": True,
}


def example(words: str) -> str:
    """Return the page's one Python block that has these words."""
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    (block,) = [block for block in blocks if words in block]
    return block


def printed_export(folder: Path, name: str) -> Dataset:
    """Return the first rows of the export that the page gives this name."""
    (arguments,) = re.findall(rf"^steelenv export (.*) --out {name}$", PAGE.read_text(), re.MULTILINE)
    return exported(folder / name, re.sub(r"--tasks \d+", f"--tasks {TASKS}", arguments))


def run_example(words: str, folder: Path, size: dict[str, Any], **names: Any) -> dict[str, Any]:
    """Run a block in the folder with these names, and return all of its names.

    `size` overrides the trainer's settings.
    """

    def resized(config: type) -> Callable[..., Any]:
        return lambda *values, **settings: config(*values, **settings | ON_A_PROCESSOR | size)

    with (
        chdir(folder),
        patch("trl.GRPOConfig", resized(trl.GRPOConfig)),
        patch("trl.SFTConfig", resized(trl.SFTConfig)),
    ):
        exec(example(words), names)
    return names
