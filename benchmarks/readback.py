"""Makes unseen tasks, evenly over a family's drawn tiers and levels, and reads each back from its PDF.

It fails if any is unfair. Run it again with another --seed for other tasks.
"""

import argparse
import hashlib
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import cycle
from statistics import median

from steelenv.contract.discovery import family_named
from steelenv.sandbox.client import shared_sandbox

COUNT = 1000
SEED_BYTES = 16


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Which of a family's tasks are made, and how they are counted."""

    top_level: int | None = None
    """Higher levels are left out, since a thousand of their drawings would take hours."""
    counts_pieces: bool = False
    """Whether each piece counts as a drawing, as in a set that details every piece on its own."""


SAMPLES = {
    "modelling": Sample(),
    "assembly": Sample(top_level=3),
    "takeoff": Sample(top_level=6, counts_pieces=True),
}


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One task that was made and read back."""

    size: int
    seconds_to_make: float
    """These are this process's own processor seconds."""
    seconds_to_read: float
    """These are by the clock, since much of the work is the sandbox's."""
    is_fair: bool


def own_seed(seed: int, number: int) -> int:
    return int.from_bytes(hashlib.sha256(f"readback {seed} {number}".encode()).digest()[:SEED_BYTES])


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", choices=SAMPLES, default="modelling")
    parser.add_argument("--count", type=positive, default=COUNT, help="of tasks, or of pieces in a takeoff")
    parser.add_argument("--top-level", type=positive, help="the default leaves out the slow levels")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def print_levels(trials: dict[tuple[str, int], list[Trial]]) -> None:
    print("tier level tasks unfair  least size  median  most  median seconds to make  to read back")
    for (name, level), found in trials.items():
        sizes = [trial.size for trial in found]
        unfair = sum(not trial.is_fair for trial in found)
        making = median(trial.seconds_to_make for trial in found)
        reading = median(trial.seconds_to_read for trial in found)
        spread = f"{min(sizes):11} {median(sizes):7.0f} {max(sizes):5}"
        print(f"{name:4} {level:5} {len(found):5} {unfair:6} {spread} {making:23.1f} {reading:13.1f}")


def main() -> int:
    options = parse_options()
    family, sample, sandbox = family_named(options.family), SAMPLES[options.family], shared_sandbox("full")
    top_level = options.top_level or sample.top_level
    tiers = [tier for tier in family.tiers if tier.is_drawn and tier.is_generated]
    levels = [(tier, level) for tier in tiers for level in tier.levels[:top_level]]

    trials = defaultdict(list)
    sorts: Counter[str] = Counter()
    counted = unfair = 0
    for number, (tier, level) in enumerate(cycle(levels)):
        if counted >= options.count:
            break
        start = time.process_time()
        task = family.make_task(tier, level, own_seed(options.seed, number))
        dict(task.given)  # A takeoff is drawn only when its files are asked for.
        making = time.process_time() - start
        start = time.perf_counter()
        faults = family.fairness_faults(task, sandbox)
        reading = time.perf_counter() - start
        if faults:
            print(f"Task {number}, of {tier.name} at level {level}: {'; '.join(faults)}", flush=True)

        trial = Trial(size=task.size, seconds_to_make=making, seconds_to_read=reading, is_fair=not faults)
        trials[tier.name, level].append(trial)
        sorts.update("bent plate" if piece.bends else piece.kind.value for piece in task.pieces)
        if sample.counts_pieces:
            counted += trial.size
            unfair += len(faults)  # A takeoff has one fault for each piece that is not read back.
        else:
            counted += 1
            unfair += bool(faults)

    print_levels(trials)
    print(
        f"Pieces: {sorts.total():,}:", ", ".join(f"{sort} {count:,}" for sort, count in sorts.most_common())
    )
    print(f"Read back: {counted - unfair:,} of {counted:,} {'pieces' if sample.counts_pieces else 'tasks'}.")
    return 1 if unfair else 0


if __name__ == "__main__":
    sys.exit(main())
