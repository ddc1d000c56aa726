"""The reward's rate against a fresh process for each sample, its use of cores, and its memory. Linux only."""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, cycle, islice
from multiprocessing.connection import Connection

import psutil

import steelenv
from steelenv.api import Task, family_named
from steelenv.families.modelling.scripts import right_code
from steelenv.oracle.edits import thickened
from steelenv.sandbox.client import cores
from steelenv.steel.tiers import L1, L3

BATCH, ROUNDS = 100, 3
LEAST_GAIN, MOST_GROWTH = 1.6, 1.02
LEAST_OVER_FRESH = 25
FRESH_FOR_EACH_CORE = 3
"""A turn of fresh processes has so many for each core, so that no core is idle at its end."""
SETTLING_SECONDS = 0.1
"""In this time a server's last child exits, and its next spare is made."""

FRESH_PROCESS = """\
import json, pathlib, sys, tempfile
import cadquery, steelenv
sample = json.load(sys.stdin)
with tempfile.NamedTemporaryFile("w") as file:
    print(sample["nc1"], end="", file=file, flush=True)
    piece = steelenv.read_nc1(pathlib.Path(file.name))
names = {}
exec(sample["code"], names)
print(steelenv.verify(names["result"], piece, "L1").reward)
"""
"""This is what a user would otherwise write. It confines nothing."""


@dataclass
class Cost:
    """What one way of grading has cost so far."""

    samples: int = 0
    seconds: float = 0.0
    processor_seconds: float = 0.0

    @contextmanager
    def of(self, samples: int) -> Iterator[None]:
        """Add the cost of a block that grades so many samples."""
        used, start = processor_seconds(), time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start
        time.sleep(SETTLING_SECONDS)
        self.processor_seconds += processor_seconds() - used
        self.samples += samples

    @property
    def rate(self) -> float:
        return self.samples / self.seconds

    @property
    def processor_seconds_each(self) -> float:
        return self.processor_seconds / self.samples


def processor_seconds() -> float:
    """Return the processor time of this process and all its descendants, living or not."""
    us = psutil.Process()
    times = [each.cpu_times() for each in (us, *us.children(recursive=True))]
    return sum(each.user + each.system + each.children_user + each.children_system for each in times)


def over_fresh_processes() -> float:
    """Return the reward's rate on the L1 oracles over that of a fresh process for each. They take turns."""
    tasks = steelenv.load_tasks(tier=L1.name)
    reward(oracle_samples(tasks[:1], turn=0))  # The servers start here.
    ours, fresh = Cost(), Cost()
    endless = cycle(tasks)
    for turn in count(1):
        batch = oracle_samples(tasks, turn)
        with ours.of(len(batch)):
            reward(batch)
        chosen = list(islice(endless, FRESH_FOR_EACH_CORE * cores()))
        with fresh.of(len(chosen)), ThreadPoolExecutor(cores()) as pool:
            assert set(pool.map(reward_from_fresh_process, chosen)) == {1}
        if fresh.samples >= len(tasks):
            break

    ratio = ours.rate / fresh.rate
    print(
        f"Rewards a second for {len(tasks)} L1 oracles on {cores()} cores: {ours.rate:.1f}, "
        f"against {fresh.rate:.2f} with a fresh process for each, which is {ratio:.1f} times."
    )
    ours_each, fresh_each = ours.processor_seconds_each, fresh.processor_seconds_each
    print(
        f"Processor time for each: {ours_each * 1000:.0f} ms against {fresh_each * 1000:.0f} ms, "
        f"which is 1/{fresh_each / ours_each:.1f}."
    )
    return min(ratio, fresh_each / ours_each)  # A busy machine favours the short jobs on the clock.


def oracle_samples(tasks: list[Task], turn: int) -> list[tuple[str, str, float]]:
    """Return each task's right answer. A comment makes each key and script new, so that no cache helps."""
    batch = []
    for task in tasks:
        files = {name: nc1.replace(b"\n", b"\n** %d\n" % turn, 1) for name, nc1 in task.key.items()}
        key = family_named(task.family).export_key(replace(task, make_key=files.copy))
        batch.append((json.dumps(key), f"```python\n{right_code(task.pieces, L1)}\n# {turn}\n```", 1.0))
    return batch


def reward_from_fresh_process(task: Task) -> float:
    (nc1,) = task.key.values()
    sample = json.dumps({"nc1": nc1.decode(), "code": right_code(task.pieces, L1)})
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # More threads would only slow it.
    command = [sys.executable, "-c", FRESH_PROCESS]
    return float(subprocess.check_output(command, input=sample, text=True, env=environment))


def samples() -> Iterator[tuple[str, str, float]]:
    """Yield keys, completions and strict rewards, for right, wrong and broken scripts. None repeats."""
    tasks = steelenv.load_tasks(tier=L3.name)[: BATCH - 1]
    for number, task, way in zip(count(), cycle(tasks), cycle(("right", "wrong", "broken", "right"))):
        (piece,) = task.pieces
        code = right_code([thickened(piece, 1) if way == "wrong" else piece], L3)
        if way == "broken":
            code += "1 / 0"
        key = json.dumps(family_named(task.family).export_key(task))
        yield key, f"```python\n{code}\n# {number}\n```", float(way == "right")


def reward(batch: list[tuple[str, str, float]]) -> None:
    keys, completions, wanted = zip(*batch, strict=True)
    assert steelenv.Reward(strict=True)(completions=completions, key=keys) == list(wanted)


def rates(pinned: list[int], line: Connection) -> None:
    """Send a batch's rate, each time that it is asked."""
    os.sched_setaffinity(0, pinned)
    source = samples()
    while line.recv():
        batch, start = list(islice(source, BATCH)), time.perf_counter()
        reward(batch)
        line.send(BATCH / (time.perf_counter() - start))


def gain() -> float:
    """The two take turns, so that a busy machine slows both alike."""
    lines, found = [], [[], []]
    for core_count in (1, 2):
        ours, theirs = multiprocessing.Pipe()
        pinned = sorted(os.sched_getaffinity(0))[:core_count]
        multiprocessing.get_context("spawn").Process(target=rates, args=(pinned, theirs)).start()
        lines.append(ours)
    for _ in range(1 + ROUNDS):
        for line, own in zip(lines, found, strict=True):
            line.send(True)
            own.append(line.recv())
    for line in lines:
        line.send(False)
    one, two = (sum(own[1:]) / ROUNDS for own in found)
    print(f"Samples a second: {one:.1f} on one core, and {two:.1f} on two, which is {two / one:.2f} times.")
    return two / one


def growth(total: int) -> float:
    """Return how the anonymous memory of this process and its servers grows after the first tenth."""
    us, source, held = psutil.Process(), samples(), []
    for _ in range(total // BATCH):
        reward(list(islice(source, BATCH)))
        # A server shares its pages with its spare child, so USS would not count them.
        memories = [each.memory_info() for each in (us, *us.children())]
        held.append(sum(memory.rss - memory.shared for memory in memories) / 2**20)
    early = held[len(held) // 10]
    print(f"Memory: {early:.1f} MB after a tenth of {total:,} samples, and {held[-1]:.1f} MB after all.")
    return held[-1] / early


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000, help="over which to watch the memory")
    parser.add_argument("--only", choices=("speed", "cores", "memory"), help="measure only this")
    options = parser.parse_args()
    missed = []
    if options.only in (None, "speed"):
        missed.append(over_fresh_processes() < LEAST_OVER_FRESH)
    if options.only in (None, "cores"):
        missed.append(gain() < LEAST_GAIN)
    if options.only in (None, "memory"):
        missed.append(growth(max(options.samples, BATCH)) > MOST_GROWTH)
    sys.exit(any(missed))
