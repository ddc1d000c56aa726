"""The family as the front ends see it."""

from pathlib import Path

from steelenv.families.interface import Family
from steelenv.families.modelling import folders, frozen, scripts, workshop
from steelenv.families.modelling.briefs import SEVERAL
from steelenv.families.modelling.failures.modes import MODES
from steelenv.families.modelling.keys import Key
from steelenv.families.modelling.saved import SavedTask
from steelenv.families.modelling.tasks import Task
from steelenv.families.tools.builds import BUILD, BuildError
from steelenv.families.tools.submissions import submitted, unbuilt_because
from steelenv.jobs.intake.ledger import NC1
from steelenv.nc1.reader import read_nc1
from steelenv.runner.family import Grade
from steelenv.runner.sandbox.client import Sandbox
from steelenv.verifier.verdict import TIERS

__all__ = ["FAMILY", "Task"]


def _read_key(path: Path) -> Key | None:
    """An NC1 file is held to a drawing's limits."""
    is_file = path.suffix.lower() in NC1 or (len(path.name) < 200 and path.is_file())
    return Key((read_nc1(path),), "L3") if is_file else None


def _grade_file(sandbox: Sandbox, key: Key, path: Path, tier: str | None = None) -> Grade:
    source, wants_list = submitted(path), key.tier in SEVERAL
    sandbox.warm([BUILD, workshop.BENCH])
    try:
        built = workshop.build(sandbox, source, wants_list)
    except BuildError as error:
        return workshop.unbuilt(key.pieces, unbuilt_because(path, error), wants_list)
    return workshop.grade(sandbox, built.brep, key.pieces, tier or key.tier, wants_list)


FAMILY = Family(
    "modelling",
    TIERS,
    frozen.own_tasks,
    SavedTask,
    scripts.mutants,
    MODES.values(),
    _read_key,
    lambda key: scripts.answer(key.pieces, key.tier),
    _grade_file,
    options=("tier",),
    tasks_of=folders.tasks_of,
)
