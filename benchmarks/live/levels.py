"""Small real models play the lowest levels through llama.cpp, until a level at which they solve nothing."""

import argparse
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from run import prepare, serving

from steelenv.records import read_lines

NAMES = ("SmolLM2-1.7B", "SmolLM2-360M", "SmolVLM-256M")
TEXT_BUDGETS = {"L0": 1, "D1": 1, "F1": 4}
"""These tiers start with no picture. Each has just the calls that it needs, since a processor is slow."""
DRAWN_BUDGETS = {"L3": 2, "A1": 1}
"""A drawing takes a call to look at it. The first assembly's prompt tells the move."""
MOST_TOKENS = 160
"""A reply of this length holds any answer of the first two levels."""
TASKS_OF_A_LEVEL = 4


def solved_at(level: int, tier: str, budget: int, name: str, url: str) -> int:
    flags = [f"model={name}", f"base-url={url}", f"tier={tier}", f"level={level}", f"budget={budget}"]
    flags += [f"limit={TASKS_OF_A_LEVEL}", "concurrency=1", "min-pass=0", "out=run"]
    flags += [f"setting=max_tokens={MOST_TOKENS}"]  # A cap of the server's alone is an error.
    command = [sys.executable, "-m", "pytest", "--tb=no", *(f"--steelenv-{flag}" for flag in flags)]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        return sum(row["solved"] for row in read_lines(Path(folder, "run", "results.jsonl")))


def go_up(name: str, models: Path) -> None:
    if name.startswith("SmolVLM"):
        files = ["-m", models / "smolvlm.gguf", "--mmproj", models / "smolvlm-mmproj.gguf"]
        budgets = DRAWN_BUDGETS
    else:
        files = ["-m", models / f"smollm2-{name.partition('-')[2]}.gguf"]
        budgets = TEXT_BUDGETS
    only_calls = ["--chat-template-kwargs", '{"only_calls": true}']
    with serving(*files, *only_calls, most_tokens=MOST_TOKENS) as url:
        for tier, budget in budgets.items():
            for level in count(1):
                solved = solved_at(level, tier, budget, name, url)
                print(f"{name}, {tier} at level {level}: {solved} of {TASKS_OF_A_LEVEL} solved", flush=True)
                if not solved:
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder for the converted models")
    parser.add_argument("--only", choices=NAMES, help="run this model alone")
    options = parser.parse_args()
    prepare(options.models)
    for name in [options.only] if options.only else NAMES:
        go_up(name, options.models)


if __name__ == "__main__":
    main()
