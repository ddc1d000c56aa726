"""Exports the rows that a benchmark trains on, unless an earlier run has."""

import subprocess
import sys
from pathlib import Path

from datasets import Dataset, load_dataset


def exported(folder: Path, arguments: str) -> Dataset:
    """Return the rows of `steelenv export` with these arguments."""
    if not folder.exists():
        command = [sys.executable, "-m", "steelenv", "export", *arguments.split(), "--out", str(folder)]
        subprocess.run(command, check=True)
    return load_dataset(str(folder), split="train")
