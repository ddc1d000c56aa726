"""Makes a fresh task of any tier, at any of its levels, from a seed."""

import hashlib
import logging
import re
from dataclasses import replace

from steelenv.contract.discovery import families
from steelenv.contract.family import Family
from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError, InputError
from steelenv.registry import tiers
from steelenv.sandbox.client import Sandbox, shared_sandbox

_MOST_DRAWS = 5
"""A sound generator seldom makes a task that is unfit, so this many in a row mean that it is broken."""
_ORACLE_SECONDS = 1800
"""The oracle gets far more time than any needs, or a slow machine would be dealt another task."""
_SEED_BYTES = 16
_ID_BYTES = 6
"""Among a million tasks of a tier, the chance that any two share an id is then 1 in 500."""
FRESH_ID = re.compile(rf"T[0-9a-f]{{{2 * _ID_BYTES}}}-\w+")
"""Each id that `id_of` gives has this form."""


def make_task(
    tier: str,
    level: int = 1,
    seed: int = 0,
    *,
    number: int = 1,
    read_back: bool = False,
    sandbox: str | Sandbox = "full",
) -> Task:
    """Return a fresh task that has passed its own oracle. The same arguments give the same task.

    A seed has tasks without end, and `number` says which of them, from 1. With `read_back`, the task's
    drawing must also show all that its key holds.
    """
    family = family_of_tier(tier)
    family.tier_named(tier).size_at(level)
    if type(seed) is not int:
        raise InputError(f"a seed is a whole number, not {seed!r}")
    if type(number) is not int or number < 1:
        raise InputError(f"a task's number is a whole number, 1 or more, not {number!r}")
    if isinstance(sandbox, str):
        sandbox = shared_sandbox(sandbox)
    sandbox.warm(family.programs)

    task_id = id_of(tier, level, seed, number)
    for draw in range(_MOST_DRAWS):
        task = draw_task(tier, level, seed, number, draw)
        verdict = family.grade(
            task,
            sandbox,
            family.read_answer(task, sandbox, family.oracle_answer(task, sandbox), _ORACLE_SECONDS),
        )
        if verdict.solved:
            break
        logging.getLogger("steelenv").warning(
            "%s is drawn again, since its oracle scores %s", task_id, verdict
        )
    else:
        raise HarnessError(f"{task_id}: {_MOST_DRAWS} tasks in a row failed their own oracle: {verdict}")

    # A task is refused here and not drawn again, or asking for the check would change which task is dealt.
    if read_back and (faults := family.fairness_faults(task, sandbox)):
        raise HarnessError(f"{task_id}: its drawing does not read back: {'; '.join(faults)}")
    return task


def draw_task(tier: str, level: int, seed: int, number: int, draw: int = 0) -> Task:
    """Return a fresh task whose oracle has not been tried. `make_task` nearly always keeps the first draw."""
    family = family_of_tier(tier)
    own_seed = int.from_bytes(_digest(f"seed {tier} {level} {seed} {number} {draw}")[:_SEED_BYTES])
    task = family.make_task(family.tier_named(tier), level, own_seed)
    return replace(task, id=id_of(tier, level, seed, number), level=level, split="train")


def id_of(tier: str, level: int, seed: int, number: int) -> str:
    """Return the id that `make_task` gives a task. It is a hash, so it shows none of the arguments."""
    digest = _digest(f"id {tier} {level} {seed} {number}")
    return f"T{digest[:_ID_BYTES].hex()}-{tier}"


def family_of_tier(tier: str) -> Family:
    for family in families().values():
        if any(each.name == tier for each in family.tiers):
            return family
    raise InputError(f"there is no tier {tier!r}; choose from {', '.join(tiers())}")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
