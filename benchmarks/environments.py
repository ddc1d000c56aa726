"""The memory of many environments and of many resets, and the time of a reset. Linux only."""

import argparse
import gc
import sys
import time
from itertools import cycle, islice
from statistics import median

import psutil

from steelenv import Environment
from steelenv.records import Record
from steelenv.training.fresh import fresh_tasks
from steelenv.training.rows import RowSettings, row_of

OPEN_AT_ONCE = 256
MOST_GIGABYTES = 3
MOST_GROWTH = 1.02
ROWS = 40


def megabytes() -> float:
    """Return the proportional set size of this process and of the sandbox's."""
    gc.collect()
    time.sleep(0.5)  # for the last child to go
    us = psutil.Process()
    return sum(each.memory_full_info().pss for each in (us, *us.children(recursive=True))) / 1e6


def reset_against_page(rows: list[Record]) -> float:
    environment, resets, pages = Environment(), [], []
    for row in [rows[0], *rows]:  # The first turn starts the servers.
        start = time.perf_counter()
        environment.reset(**row)
        resets.append(time.perf_counter() - start)
        start = time.perf_counter()
        environment.read_pdf_page()
        pages.append(time.perf_counter() - start)
    ratio = median(resets[1:]) / median(pages[1:])
    print(f"A reset takes {ratio:.3f} of the time to draw its first page.")
    return ratio


def gigabytes_when_open(rows: list[Record]) -> float:
    """Each environment has read a page and built its piece, and holds its own copy of its row's files."""
    environments = [Environment() for _ in range(OPEN_AT_ONCE)]
    for environment, row in zip(environments, cycle(rows)):
        environment.reset(**row)
        environment.read_pdf_page()
        environment.run_cadquery(row["oracle"])
    held = megabytes() / 1000
    assert all(environment.reward == 1 for environment in environments[:ROWS])
    print(f"{OPEN_AT_ONCE} open environments, with the sandbox's servers, take {held:.2f} GB.")
    return held


def growth(rows: list[Record], resets: int) -> float:
    """Every hundredth episode is played and graded."""
    environment, held = Environment(), []
    for number, row in enumerate(islice(cycle(rows), resets), 1):
        environment.reset(**row)
        if number % 100 == 0:
            environment.run_cadquery(row["oracle"])
            assert environment.get_reward() == 1
        if number in (resets // 10, resets):
            held.append(megabytes())
    early, late = held
    print(f"Memory: {early:.1f} MB after a tenth of {resets:,} resets, and {late:.1f} MB after all.")
    return late / early


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resets", type=int, default=10_000)
    resets = max(parser.parse_args().resets, 1000)
    rows = [row_of(task, RowSettings(has_tools=True)) for task in islice(fresh_tasks(["L3"], 1), ROWS)]
    missed = [
        reset_against_page(rows) > 1,
        growth(rows, resets) > MOST_GROWTH,
        gigabytes_when_open(rows) > MOST_GIGABYTES,
    ]
    return 1 if any(missed) else 0


if __name__ == "__main__":
    sys.exit(main())
