"""What the trials share: an export, a partly right answer to each tier, and the table of results."""

import subprocess
import sys
from pathlib import Path

from steelenv.contract.discovery import family_named
from steelenv.training.keys import task_of

MUTANTS = {
    "L1": "extra_hole",
    "L3": "extra_hole",
    "T1": "last_mark_forgotten",
    "A1": "piece_left_out",
    "D1": "false_capacity",
}
"""Each hands in one script, which earns a part of the reward."""


def export(folder: Path, tiers: list[str], level: int, *flags: str) -> None:
    """Export one task of each tier."""
    chosen = [f"--tier={','.join(tiers)}", f"--level={level}", f"--tasks={len(tiers)}", "--seed=1"]
    subprocess.run([sys.executable, "-m", "steelenv", "export", *chosen, *flags, "--out", folder], check=True)


def partial_script(key: str) -> str:
    task = task_of(key)
    mutant = family_named(task.family).mutant(MUTANTS[task.tier], task)
    [(_, arguments)] = mutant.script("")
    return arguments["code"]


def compare(case: str, theirs: float | None, ours: float | None) -> None:
    """Print the two rewards, which must be equal, and be what the case's last word says."""
    print(f"{case:<34}theirs {theirs!s:<22}ours {ours}", flush=True)
    assert theirs == ours, case
    match case.split()[-1]:
        case "oracle":
            assert ours == 1, case
        case "partial":
            assert 0 < ours < 1, case
        case "nothing":
            assert ours == 0, case
        case "fault":
            assert ours is None, case
