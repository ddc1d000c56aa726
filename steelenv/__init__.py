"""A benchmark in which an agent reads shop drawings, writes CadQuery, and is graded against NC1 files.

pytest imports this package in every project that has it installed, so each name loads on first use.
A new name goes in both branches below: one is for type checkers and editors, and the other is what runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from steelenv.contract.verdicts import Verdict as Verdict
    from steelenv.errors import HarnessError as HarnessError
    from steelenv.errors import InputError as InputError
    from steelenv.errors import NC1Error as NC1Error
    from steelenv.errors import UnsupportedNC1Error as UnsupportedNC1Error
    from steelenv.families.assembly.contacts.grade import verify_assembly as verify_assembly
    from steelenv.levels import make_task as make_task
    from steelenv.nc1.reader import read_nc1 as read_nc1
    from steelenv.nc1.writer import write_nc1 as write_nc1
    from steelenv.registry import load_tasks as load_tasks
    from steelenv.runner.episode import Episode as Episode
    from steelenv.steel.catalogue import lookup_shape as lookup_shape
    from steelenv.training.batches import grade_batch as grade_batch
    from steelenv.training.curriculum import Curriculum as Curriculum
    from steelenv.training.environment import Environment as Environment
    from steelenv.training.environment import environments as environments
    from steelenv.training.ray_pool import RayPool as RayPool
    from steelenv.training.reward import Reward as Reward
    from steelenv.verifier.grade import verify as verify
    from steelenv.verifier.several import verify_pieces as verify_pieces
else:
    _MODULES = {
        "Curriculum": "steelenv.training.curriculum",
        "Environment": "steelenv.training.environment",
        "Episode": "steelenv.runner.episode",
        "HarnessError": "steelenv.errors",
        "InputError": "steelenv.errors",
        "NC1Error": "steelenv.errors",
        "RayPool": "steelenv.training.ray_pool",
        "Reward": "steelenv.training.reward",
        "UnsupportedNC1Error": "steelenv.errors",
        "Verdict": "steelenv.contract.verdicts",
        "environments": "steelenv.training.environment",
        "grade_batch": "steelenv.training.batches",
        "load_tasks": "steelenv.registry",
        "lookup_shape": "steelenv.steel.catalogue",
        "make_task": "steelenv.levels",
        "read_nc1": "steelenv.nc1.reader",
        "verify": "steelenv.verifier.grade",
        "verify_assembly": "steelenv.families.assembly.contacts.grade",
        "verify_pieces": "steelenv.verifier.several",
        "write_nc1": "steelenv.nc1.writer",
    }
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'steelenv' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
