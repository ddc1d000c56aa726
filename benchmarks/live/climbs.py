"""Three tiny real models climb from the first level, through llama.cpp, and it prints where they stop."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from run import prepare, serving

TEXT_TIERS = "L0,D1,F1"
"""The first level of each of these needs no picture."""
DRAWN_TIERS = "L3,T1,A1"
MOST_TOKENS = 160
"""A reply of this length holds any answer of a first level."""
MOST_EPISODES = 6
"""Two cores take about half a minute for each, so a tier's climb is cut short."""
NAMES = ("SmolLM2-135M", "SmolLM2-360M", "SmolVLM-256M")


def climb(name: str, models: Path, folder: Path) -> None:
    if name.startswith("SmolVLM"):
        files = ["-m", models / "smolvlm.gguf", "--mmproj", models / "smolvlm-mmproj.gguf"]
        tiers = DRAWN_TIERS
    else:
        files = ["-m", models / f"smollm2-{name.partition('-')[2]}.gguf"]
        tiers = TEXT_TIERS
    with serving(*files, most_tokens=MOST_TOKENS) as url:
        flags = [f"model={name}", f"base-url={url}", f"out={name}", f"tier={tiers}", "concurrency=1"]
        flags += ["climb", f"limit={MOST_EPISODES}"]
        command = [sys.executable, "-m", "pytest", "--tb=no", "-rN"]
        subprocess.run([*command, *(f"--steelenv-{flag}" for flag in flags)], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder for the converted models")
    parser.add_argument("--only", choices=NAMES, help="run this model alone")
    options = parser.parse_args()
    prepare(options.models)
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else NAMES:
            climb(name, options.models, Path(folder))


if __name__ == "__main__":
    main()
