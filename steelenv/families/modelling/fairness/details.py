"""Finds the details of a drawing from which its pieces are read back, and keeps their legends with a task."""

from collections.abc import Sequence
from dataclasses import dataclass

from steelenv.contract.tasks import Files, Task
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.sheets import DrawingSheet
from steelenv.families.modelling.fairness.legend import Label, Legend, label_of, legend
from steelenv.families.modelling.fairness.round_legend import RoundLegend, round_legend
from steelenv.families.modelling.files import LEGEND
from steelenv.records import checked, fields_of, line, parse, require_format

LEGEND_FORMAT = 2
"""Format 1 had no openings, printed radii, bevels, mitres, remarks on holes or round pieces."""


@dataclass(frozen=True, kw_only=True)
class Detail:
    """This says where one detail's labels are. It holds no length of the steel."""

    page: int
    """It counts from 0."""
    mark: str
    legend: Legend
    notes: tuple[Label, ...]
    """These are the lines that make other marks from this one, which only the issues of a set have."""
    revision: Label
    round_legend: RoundLegend | None = None


@dataclass(frozen=True)
class _LegendNote:
    details: tuple[Detail, ...]


def details_of(sheets: Sequence[DrawingSheet], marks: Sequence[str]) -> list[Detail]:
    """Return each issue of a set, or else the first detail of each mark that has one."""
    indexes = [(page, index) for page, sheet in enumerate(sheets) for index in sheet.indexes.values()]
    issues = [_detail(sheets[page], page, index) for page, index in indexes if index.notes]
    if issues:
        return issues
    wanted = set(marks)
    details: dict[str, Detail] = {}
    for page, index in indexes:
        mark = index.piece.mark
        if mark in wanted and mark not in details:
            details[mark] = _detail(sheets[page], page, index)
    return list(details.values())


def legend_note(details: Sequence[Detail]) -> Files:
    """Return the note with which a task can be read back from its own files."""
    return {LEGEND: line({"format": LEGEND_FORMAT, **fields_of(_LegendNote(tuple(details)))})}


def read_legend_note(task: Task) -> Sequence[Detail]:
    place = task.place_of(LEGEND)
    record = parse(task.notes[LEGEND], place)
    require_format(record, LEGEND_FORMAT, place, oldest=1)
    return checked(_LegendNote, record, place).details


def _detail(sheet: DrawingSheet, page: int, index: DetailIndex) -> Detail:
    labels = legend(index, sheet.usual_hole)
    return Detail(
        page=page,
        mark=index.piece.mark,
        legend=labels,
        round_legend=round_legend(index, labels),
        notes=tuple(label_of(text) for text in index.notes),
        revision=label_of(sheet.revision),
    )
