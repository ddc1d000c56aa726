"""The time of `steelenv generate` against a cold import of CadQuery, its growth, and a sheet's cache."""

import os
import sys
import tempfile
import time
from pathlib import Path

from yardstick import cold_import, seconds

from steelenv import load_tasks

SEED, SMALL, LARGE = 1, 4, 96
MOST_IMPORTS, MOST_GROWTH = 10, 12


def job(bays: int) -> tuple[int, float]:
    """Its pieces, and the whole command's time."""
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds("-m", "steelenv", "generate", f"--seed={SEED}", f"--bays={bays}", f"--out={folder}")
        return len(list(Path(folder).glob("nc1/*"))), taken


def first_over_cached() -> float:
    with tempfile.TemporaryDirectory() as os.environ["STEELENV_CACHE"]:
        tasks, times = load_tasks("ext", "L5"), []
        assert all(task.pieces for task in tasks)  # rebuilding their job is not a sheet's time
        for _ in range(2):
            start = time.perf_counter()
            assert all(task.drawing for task in tasks)
            times.append(time.perf_counter() - start)
    return times[0] / times[1]


if __name__ == "__main__":
    cold = cold_import()
    (few, short), (many, long) = job(SMALL), job(LARGE)
    imports, growth = short / few * 100 / cold, long / short / (many / few) * 10
    print(f"{few} pieces with their sheets take {short / cold:.1f} cold imports: {imports:.1f} for 100.")
    print(f"{many} pieces take {long / short:.1f} times as long: {growth:.1f} for ten times the pieces.")
    print(f"A cached sheet costs 1/{first_over_cached():.0f} of drawing it.")
    sys.exit(imports > MOST_IMPORTS or growth > MOST_GROWTH)
