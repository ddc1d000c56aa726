"""Makes a job's frame from a seed."""

import random
from collections.abc import Callable

from steelenv.errors import InputError, printable
from steelenv.jobs.forms import FORMS, Form
from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.building import Building
from steelenv.jobs.generator.numbering import assign_marks, with_shipping_marks
from steelenv.jobs.generator.sloped.building import SlopedBuilding
from steelenv.jobs.generator.structure import Structure


def generate(
    seed: int,
    bays: int,
    hollow: bool = False,
    add_work: Callable[[Structure], None] | None = None,
    form: Form = "level",
) -> Frame:
    """Return a frame with about this many bays in all its floors. `hollow` adds channels, tees and tubes.

    `add_work` may detail more, once the building stands and before its pieces are marked.
    A building of the sloped form has tubes and pipes even without `hollow`.
    """
    if form not in FORMS:
        raise InputError(printable(f"no form of building is called {form!r:.40}; use {' or '.join(FORMS)}"))
    is_sloped = form == "sloped"
    rng = random.Random(f"{'sloped marks' if is_sloped else 'marks'} {seed} {bays} {hollow}")
    name = f"J{rng.randint(10_000, 99_999)}"
    building = SlopedBuilding(seed, bays, hollow) if is_sloped else Building(seed, bays, hollow)
    if add_work:
        add_work(building.structure)
    frame = assign_marks(building, rng, name)
    return with_shipping_marks(frame) if is_sloped else frame
