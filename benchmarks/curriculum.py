"""Shows that a curriculum settles at a policy's reach, where its groups are neither all right nor all wrong.

`flawed:P` plays real takeoffs through `Environment`. Larger ones are simulated by a coin for each sample.
"""

import argparse
import math
import random
import sys
from collections.abc import Callable, Iterator
from statistics import mean

from steelenv import Curriculum, Environment
from steelenv.api import family_named
from steelenv.contract.scripts import replies
from steelenv.contract.tools import Reply
from steelenv.records import Record
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.keys import task_of

TIER = "T1"
"""Level N has 2 ** (N - 1) pieces, so a reach is easily turned into a level."""
SAMPLES_IN_A_GROUP = 8
MOST_LEVELS_OFF = 0.5
LEAST_MIXED = 0.9
"""At a chance of a half, 99 % of groups of eight are mixed. Half a level away, 96 % are."""

Play = Callable[[Record, float, random.Random], float | None]


def true_level(chance: float) -> float:
    return 1 + math.log2(math.log(0.5) / math.log(1 - chance))


def play_for_real(row: Record, chance: float, rng: random.Random) -> float | None:
    task = task_of(row["key"])
    script = family_named(task.family).flawed(task, shared_sandbox("full"), chance, rng)
    environment = Environment(tools=row["tools"], strict=True)
    environment.reset(**row)
    calls = script(row["prompt"][0]["content"])
    list(replies(calls, lambda name, arguments: Reply(getattr(environment, name)(**arguments))))
    return environment.get_reward()


def toss_a_coin(row: Record, chance: float, rng: random.Random) -> float:
    return float(rng.random() < (1 - chance) ** row["size"])


def bare_rows(curriculum: Curriculum) -> Iterator[Record]:
    """Yield what a curriculum needs of its rows, without making their tasks."""
    while True:
        level = curriculum.next_level()
        curriculum.rows_dealt += 1
        yield {"tier": TIER, "level": level, "size": 2 ** (level - 1)}


def train(chance: float, batches: int, groups_in_a_batch: int, is_real: bool) -> bool:
    """Print where the second half of a training stays, and return whether that is where it should."""
    curriculum, rng = Curriculum(TIER, seed=1), random.Random(chance)
    rows = curriculum if is_real else bare_rows(curriculum)
    play: Play = play_for_real if is_real else toss_a_coin
    levels, mixed = [], []
    for _ in range(batches):
        for row in [next(rows) for _ in range(groups_in_a_batch)]:
            rewards = [play(row, chance, rng) for _ in range(SAMPLES_IN_A_GROUP)]
            curriculum.record(row, rewards)
            levels.append(row["level"])
            mixed.append(len(set(rewards)) > 1)
    half = len(levels) // 2
    settled, share = mean(levels[half:]), mean(mixed[half:])
    how = "played" if is_real else "simulated"
    print(
        f"| `flawed:{chance}` | {how} | {batches} of {groups_in_a_batch} | {true_level(chance):.2f} "
        f"| {settled:.2f} | {100 * share:.0f} |",
        flush=True,
    )
    return abs(settled - true_level(chance)) <= MOST_LEVELS_OFF and share >= LEAST_MIXED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulated", action="store_true", help="play no real episode")
    options = parser.parse_args()
    print("| agent | how | batches of groups | its reach, as a level | mean level | mixed groups, % |")
    passed = [train(chance, 40, size, False) for chance in (0.1, 0.01, 0.001) for size in (4, 64)]
    if not options.simulated:
        passed += [train(chance, 12, 2, True) for chance in (0.3, 0.1)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
