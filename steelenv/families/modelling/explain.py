"""Labels and pictures a modelling task's failure, through the sandbox."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from steelenv.cad.answers import label_failed_answer
from steelenv.cad.builds import SOLID, UNINSPECTED, BuildError, our_fault
from steelenv.cad.modes import label_unbuilt
from steelenv.cad.pieces import GRADING_CAPS, inspect
from steelenv.contract.answers import answer_fault, failed_answer
from steelenv.contract.labels import Label
from steelenv.contract.tasks import Files, Task
from steelenv.errors import InputError, NC1Error, printable
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.families.modelling.files import SHOWN, read_pieces, read_shown
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, RefusedError, SandboxJob
from steelenv.steel.tiers import tier_named

if TYPE_CHECKING:
    from steelenv.families.modelling.programs import examine
else:
    examine = Program("steelenv.families.modelling.programs.examine")

R = TypeVar("R")


def explain(task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
    submission = _inspected(task, sandbox, submission)
    if fault := answer_fault(submission):
        return label_failed_answer(fault)
    if SOLID not in submission:
        return label_unbuilt(calls)
    try:
        sheet = ShownPieces.of(read_shown(task))
    except NC1Error as error:
        place = task.place_of(SHOWN)
        raise InputError(printable(f"{place}: it does not hold two lists of NC1 texts: {error}")) from None
    job = SandboxJob.of(
        examine.label_solids, submission[SOLID], read_pieces(task), tier_named(task.tier), sheet
    )
    return _call(sandbox, job, Label)


def picture_task(task: Task, sandbox: Sandbox) -> Files:
    return _call(sandbox, SandboxJob.of(examine.picture_keys, read_pieces(task)), dict[str, bytes])


def picture_submission(task: Task, sandbox: Sandbox, submission: Files) -> Files:
    submission = _inspected(task, sandbox, submission)
    if SOLID not in submission:
        return {}
    job = SandboxJob.of(examine.picture_solids, submission[SOLID], read_pieces(task), tier_named(task.tier))
    return _call(sandbox, job, dict[str, bytes])


def _inspected(task: Task, sandbox: Sandbox, submission: Files) -> Files:
    """Return the submission once an answer's solids have been inspected, as the examiner needs them to be."""
    if UNINSPECTED not in submission:
        return submission
    try:
        inspect(sandbox, submission[UNINSPECTED], tier_named(task.tier).is_list)
    except BuildError as error:
        return failed_answer(str(error))
    return {SOLID: submission[UNINSPECTED]}


def _call(sandbox: Sandbox, job: SandboxJob[R], returns: type[R]) -> R:
    with our_fault("the examiner"):
        try:
            return sandbox.call(job, returns, caps=GRADING_CAPS).value
        except RefusedError as error:
            raise InputError(f"its saved solid is damaged: {error}") from None
