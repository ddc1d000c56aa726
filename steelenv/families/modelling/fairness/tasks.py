"""Reads a whole modelling task back: from its drawing, or from its prompt's tables."""

from collections.abc import Sequence

from steelenv.contract.tasks import DRAWING, Task
from steelenv.contract.tools import BUDGET
from steelenv.errors import InputError, printable
from steelenv.families.modelling import grade, prompts
from steelenv.families.modelling.fairness.check import DrawingReader, require_same
from steelenv.families.modelling.fairness.details import Detail, details_of, read_legend_note
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.families.modelling.files import LEGEND, read_context, read_pieces
from steelenv.families.modelling.frozen import frozen_sources
from steelenv.families.modelling.table import source_from_tables
from steelenv.jobs.seeded import SeededJob
from steelenv.sandbox.client import Sandbox
from steelenv.steel.tiers import tier_named


def fairness_faults(task: Task, sandbox: Sandbox) -> list[str]:
    """Return a sentence for each piece of the key that the agent could not build from what it is given."""
    if not tier_named(task.tier).is_drawn:
        return _table_faults(task, sandbox)
    details = _details(task)
    reader = DrawingReader(task.given[DRAWING], details, read_context(task).sections)
    faults = []
    for piece in read_pieces(task):
        try:
            require_same(reader.read(piece.mark), piece, sandbox)
        except UnfairError as error:
            fault = " ".join(str(error).split())
            faults.append(fault if fault.startswith(piece.mark) else f"{piece.mark}: {fault}")
    return faults


def _table_faults(task: Task, sandbox: Sandbox) -> list[str]:
    pieces = read_pieces(task)
    script = source_from_tables(prompts.prompt(pieces, tier_named(task.tier), BUDGET))
    verdict = grade.grade(task, sandbox, grade.read_answer(task, sandbox, script or "", seconds=None))
    return [] if verdict.solved else [f"{pieces[0].mark}, as its tables give it, scores {verdict!r}"]


def _details(task: Task) -> Sequence[Detail]:
    """Return a level's own legend. A frozen task keeps none, so its sheets are drawn again for one."""
    if LEGEND in task.notes:
        return read_legend_note(task)
    for source in frozen_sources():
        if source.id == task.id and source.brief.document and isinstance(source.job, SeededJob):
            return details_of(source.job.package.sheets(source.brief.document), source.brief.labels)
    raise InputError(printable(f"{task.id} cannot be read back: only a level's task or a frozen one can"))
