"""Labels and pictures a takeoff's wrong pieces with modelling's examiner, which sees only the first few."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from steelenv.cad.answers import label_failed_answer
from steelenv.cad.builds import our_fault
from steelenv.cad.marked import on_every_core
from steelenv.cad.modes import label_unbuilt
from steelenv.cad.pieces import GRADING_CAPS
from steelenv.contract.answers import answer_fault
from steelenv.contract.labels import Label
from steelenv.contract.tasks import Files, Task
from steelenv.families.modelling.failures import codes
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.families.modelling.files import read_pieces
from steelenv.families.takeoff.files import INDEX, LIMITS, read_index
from steelenv.families.takeoff.grade import MISSING_GATE, first_fault, grade_pieces
from steelenv.families.takeoff.submissions import solid_name
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import JobError, Program, SandboxJob
from steelenv.steel.piece import Piece

if TYPE_CHECKING:
    from steelenv.families.modelling.programs import examine
else:
    examine = Program("steelenv.families.modelling.programs.examine")

MOST_EXAMINED = 40
"""Finding a wrong piece's mode takes many times as long as grading it, so the rest get only their fault."""
MOST_PICTURES = 12
"""A report draws so many keys of a job, and so many wrong pieces of an episode."""


def explain(task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
    """Return a label for each piece that is not right. The job takes the mode that most of them have."""
    if not submission:
        return label_unbuilt(calls)
    pieces = {piece.mark: piece for piece in read_pieces(task)}
    fault = answer_fault(submission)
    if fault and not any(solid_name(mark) in submission for mark in pieces):
        return label_failed_answer(fault)
    labels, wrong = {}, []
    for mark, verdict in grade_pieces(list(pieces.values()), sandbox, submission).items():
        if verdict.gate == MISSING_GATE:
            labels[mark] = Label(mode=codes.PIECE_MISSING, evidence=verdict.reason)
        elif not verdict.solved:
            labels[mark] = Label(evidence=first_fault(verdict))
            wrong.append(mark)
    if not labels:
        return Label(evidence="today's verifier solves it")

    neighbours = _neighbours(task)

    def examined(mark: str) -> Label:
        shown = ShownPieces(
            current=tuple(pieces[each] for each in neighbours.get(mark, ()) if each in pieces)
        )
        job = SandboxJob.of(examine.label_solids, submission[solid_name(mark)], [pieces[mark]], LIMITS, shown)
        with suppress(JobError):  # A solid that the kernel cannot work on keeps its fault as its label.
            return sandbox.call(job, Label, caps=GRADING_CAPS).value
        return labels[mark]

    first_wrong = wrong[:MOST_EXAMINED]
    labels.update(zip(first_wrong, on_every_core(examined, first_wrong), strict=True))
    return _label_of_job(labels, len(pieces))


def picture_task(task: Task, sandbox: Sandbox) -> Files:
    job = SandboxJob.of(examine.picture_keys, read_pieces(task)[:MOST_PICTURES])
    with our_fault("the examiner"):
        return sandbox.call(job, dict[str, bytes], caps=GRADING_CAPS).value


def picture_submission(task: Task, sandbox: Sandbox, submission: Files) -> Files:
    """Return an overlay of each of the first wrong pieces, under that piece's number in the key."""
    pieces = read_pieces(task)
    verdicts = grade_pieces(pieces, sandbox, submission)
    wrong = [
        (number, piece)
        for number, piece in enumerate(pieces, 1)
        if solid_name(piece.mark) in submission and not verdicts[piece.mark].solved
    ]

    def overlay(numbered: tuple[int, Piece]) -> Files:
        number, piece = numbered
        job = SandboxJob.of(examine.picture_solids, submission[solid_name(piece.mark)], [piece], LIMITS)
        with suppress(JobError):  # A solid that the kernel cannot work on has no picture.
            (picture,) = sandbox.call(job, dict[str, bytes], caps=GRADING_CAPS).value.values()
            return {f"overlay-{number}.svg": picture}
        return {}

    drawn = on_every_core(overlay, wrong[:MOST_PICTURES])
    return {name: picture for pictures in drawn for name, picture in pictures.items()}


def _neighbours(task: Task) -> dict[str, tuple[str, ...]]:
    """Return the marks on each mark's sheet, for any of which it may have been taken."""
    if INDEX not in task.given:
        return {}
    return {mark: sheet.marks for sheet in read_index(task).sheets for mark in sheet.marks}


def _label_of_job(labels: dict[str, Label], size: int) -> Label:
    counts = Counter(label.mode for label in labels.values() if label.mode)
    commonest = [mode for mode, _ in counts.most_common(2)]

    def evidence(mode: str | None) -> str:
        mark = next(mark for mark, label in labels.items() if label.mode == mode)
        count = counts[mode] if mode else len(labels)
        return f"{count:,} of {size:,} pieces, such as {mark}: {labels[mark].evidence}"

    mode = commonest[0] if commonest else None
    is_rounding = all(label.rounding for label in labels.values())
    label = Label(mode=mode, evidence=evidence(mode), rounding=is_rounding, pieces=labels)
    if len(commonest) > 1:
        label.alternative, label.alternative_evidence = commonest[1], evidence(commonest[1])
    return label
