"""From a seed to a job."""

import random

from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.building import Building
from steelenv.jobs.generator.numbering import number


def generate(seed: int, bays: int, hollow: bool = False) -> Frame:
    """`bays` counts those of every floor, roughly. `hollow` brings in channels, tees and tubes."""
    dice = random.Random(f"marks {seed} {bays} {hollow}")
    return number(Building(seed, bays, hollow), dice, f"J{dice.randint(10_000, 99_999)}")
