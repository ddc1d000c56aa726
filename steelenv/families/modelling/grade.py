"""Grades a modelling task's submission."""

from contextlib import suppress
from pathlib import Path

from steelenv.cad import pieces as cad
from steelenv.cad.answers import source_of, why_unbuilt
from steelenv.cad.builds import SOLID, UNINSPECTED, BuildError, build_solids
from steelenv.contract.answers import answer_fault, failed_answer
from steelenv.contract.tasks import Files, Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError
from steelenv.families.modelling.files import read_context, read_pieces
from steelenv.jobs.intake.ledger import NC1_SUFFIXES
from steelenv.nc1.reader import read_nc1
from steelenv.oracle.source import oracle_source
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import Caps
from steelenv.steel.tiers import tier_named
from steelenv.verifier.results import ListResult, PieceResult


def grade(task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
    """Grade the submission's solids, under the limits of the task's tier or of the one that it names."""
    pieces = read_pieces(task)
    is_list = tier_named(task.tier).is_list
    limits = tier_named(read_context(task).limits or task.tier)
    if UNINSPECTED in submission:
        brep = submission[UNINSPECTED]
        verdict = None
        with suppress(HarnessError):
            verdict = cad.grade(sandbox, brep, pieces, limits, is_list, Caps())
        # Valid solids that can be graded within an inspection's caps need no inspection.
        if verdict is None or not _has_only_valid_solids(verdict):
            try:
                cad.inspect(sandbox, brep, is_list)
            except BuildError as error:
                return _unbuilt(task, str(error))
        if verdict is not None:
            return verdict
    elif SOLID in submission:
        brep = submission[SOLID]
    else:
        return _unbuilt(task, answer_fault(submission) or "no build gave a solid")
    return cad.grade(sandbox, brep, pieces, limits, is_list)


def read_answer(task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None) -> Files:
    """Build a model's script or a user's file, and return the submission that it makes.

    A model's script comes in a batch, where time counts, so its solids are left for `grade` to inspect.
    """
    try:
        brep = build_solids(sandbox, _source_of(answer), Caps(seconds=seconds or Caps.seconds)).value
        if isinstance(answer, str):
            return {UNINSPECTED: brep}
        cad.inspect(sandbox, brep, tier_named(task.tier).is_list)
    except BuildError as error:
        return failed_answer(why_unbuilt(answer, error))
    return {SOLID: brep}


def _source_of(answer: str | Path) -> bytes | Path:
    """Return an answer's script or solid. Another revision's NC1 file stands for the solid that it gives."""
    if isinstance(answer, Path) and answer.suffix.lower() in NC1_SUFFIXES:
        return oracle_source(read_nc1(answer)).encode()
    return source_of(answer)


def _has_only_valid_solids(verdict: Verdict) -> bool:
    """Return whether the verdict shows that every solid is valid. It says nothing of a list's extra ones."""
    if verdict.verdicts is None:
        return verdict.gates["valid_solid"] is True
    valid = [each for each in verdict.verdicts.values() if each.gates["valid_solid"]]
    return bool(len(valid) == verdict.other_fields["submitted"])


def _unbuilt(task: Task, reason: str) -> Verdict:
    """Return the verdict on a submission that has no solid."""
    stopped = PieceResult(gate="builds", reason=reason)
    if not tier_named(task.tier).is_list:
        return stopped.verdict()
    by_mark = {piece.mark: stopped for piece in read_pieces(task)}
    return ListResult(by_mark=by_mark, submitted=0).verdict()
