"""The time of load plus verify, as a multiple of the kernel's floor: load, validity check and volume."""

import argparse
import io
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import cadquery as cq
import numpy as np

import steelenv
from steelenv.families.modelling.folders import fixture_tasks
from steelenv.families.modelling.tasks import Task
from steelenv.oracle.source import oracle_source
from steelenv.verifier.key import key_of

GOAL = 5
REPEATS = 5


def ratio(task: Task) -> float:
    (piece,) = task.pieces
    names: dict[str, Any] = {}
    exec(oracle_source(piece), names)
    file = io.BytesIO()
    names["result"].val().exportBrep(file)

    def load() -> cq.Shape:
        return cq.Shape.importBrep(io.BytesIO(file.getvalue()))

    def floor() -> None:
        shape = load()
        shape.isValid()
        shape.Volume()

    def verify() -> None:
        key_of.cache_clear()  # as if each piece were graded once
        if not steelenv.verify(load(), piece, task.tier).solved:
            sys.exit(f"the oracle of {task.id} is not solved")

    # In turn, so that a busy machine slows both alike.
    least_floor, least_verify = np.min([(seconds(floor), seconds(verify)) for _ in range(REPEATS)], axis=0)
    return float(least_verify / least_floor)


def seconds(work: Callable[[], None]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", metavar="DIR", help="time a folder of NC1 files instead")
    ratios = defaultdict(list)
    project = parser.parse_args().project
    for task in steelenv.load_tasks(project=project) if project else fixture_tasks():
        if not task.wants_list:
            ratios[task.kind].append(ratio(task))
    ratios["all"] = [value for values in ratios.values() for value in values]
    print("kind     pieces  median  95th  worst")
    for kind, values in ratios.items():
        median, high, worst = np.percentile(values, (50, 95, 100))
        print(f"{kind:8} {len(values):6} {median:7.1f} {high:5.1f} {worst:6.1f}")
    met = np.median(ratios["all"]) <= GOAL
    print(f"The goal of a median of at most {GOAL} is {'met' if met else 'missed'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
