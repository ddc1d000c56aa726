"""Makes the task of a job that is known by its seed. The job is planned and drawn only when it is needed."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.errors import HarnessError
from steelenv.families.frozen_lists import read_frozen_list
from steelenv.families.modelling.files import key_files
from steelenv.families.modelling.frozen import held_out_geometries
from steelenv.families.takeoff.files import (
    FAMILY,
    INDEX,
    KIND,
    PLANS,
    TIER,
    VERSION,
    Index,
    LazyFiles,
    Sheet,
    index_text,
)
from steelenv.jobs.cache import cache_folder, cached_file, code_digest
from steelenv.jobs.seeded import hash_texts
from steelenv.nc1.writer import format_nc1
from steelenv.records import Record
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.versions import versions_of

if TYPE_CHECKING:
    from steelenv.families.takeoff.generate import HeldOut
    from steelenv.families.takeoff.plans import DrawnSet, SheetPlan

FROZEN_LIST = "takeoffs.json"

_LOCK = threading.RLock()
"""Episodes run in threads, and this keeps two of them from making the same job at once."""
_LIBRARIES = ("efficalc", "steel-sections", "numpy", "shapely", "reportlab", "pypdfium2")
"""These give a sheet its sizes, place its labels, draw it and bind it."""


@dataclass(frozen=True, kw_only=True)
class SeededSet:
    """This is a generated job. Its sheets are not cached on the disk, where they would pile up."""

    seed: int = field(repr=False)
    size: int
    style: str | None = None
    is_fresh: bool = True
    """Whether it must be unlike the benchmark's own tasks."""

    def task(self, task_id: str, split: str) -> Task:
        return Task(
            id=task_id,
            family=FAMILY,
            tier=TIER.name,
            kind=KIND,
            split=split,
            version=VERSION,
            level=TIER.sizes.index(self.size) + 1 if self.size in TIER.sizes else None,
            make_key=self._key,
            make_given=partial(LazyFiles, {DRAWING: self.pdf, INDEX: self.index_text}),
            make_notes=partial(LazyFiles, {PLANS: self._plans_note}),
        )

    @cached_property
    def plans(self) -> Sequence["SheetPlan"]:
        from steelenv.families.takeoff.generate import HeldOut, plan_job

        with _LOCK:
            return plan_job(self.seed, self.size, _held_out() if self.is_fresh else HeldOut(), self.style)

    @cached_property
    def keys(self) -> list[str]:
        """The NC1 text of each piece, in the order of the set."""
        return [format_nc1(piece) for plan in self.plans for piece in plan.pieces]

    @cached_property
    def drawn(self) -> "DrawnSet":
        from steelenv.families.takeoff.plans import draw_set

        plans = self.plans
        with _LOCK:
            return draw_set(plans)

    def pdf(self) -> bytes:
        return self.drawn.pdf

    def index_text(self) -> bytes:
        return index_text(self.drawn.index)

    def _key(self) -> Files:
        names = key_files([b""] * self.size)
        return LazyFiles({name: partial(self._key_text, number) for number, name in enumerate(names)})

    def _key_text(self, number: int) -> bytes:
        return self.keys[number].encode()

    def _plans_note(self) -> bytes:
        from steelenv.families.takeoff.plans import plans_note

        return plans_note(self.plans)


@dataclass(frozen=True, kw_only=True)
class FrozenSet(SeededSet):
    """This is one of the benchmark's own jobs. It is held to its hashes, and its PDF is cached.

    The frozen list has its index, so that its prompt and its budget cost nothing.
    """

    row: Record = field(repr=False, compare=False)

    def pdf(self) -> bytes:
        code = code_digest(__name__)
        name = hash_texts([code, repr(versions_of(*_LIBRARIES)), str(self.seed), repr(self.row["hashes"])])
        path = cache_folder("takeoffs") / f"{name}.pdf"
        return cached_file(path, self._checked_pdf, is_private=False).read_bytes()

    def index_text(self) -> bytes:
        return index_text(Index(sheets=tuple(map(_parse_sheet, self.row["sheets"]))))

    def _key_text(self, number: int) -> bytes:
        self._require_hash("pieces", self._pieces_hash)
        return super()._key_text(number)

    @cached_property
    def _pieces_hash(self) -> str:
        return hash_texts(self.keys)

    def _checked_pdf(self) -> bytes:
        self._require_hash("pieces", self._pieces_hash)
        self._require_hash("sheets", self.drawn.wording)
        return self.drawn.pdf

    def _require_hash(self, name: str, found: str) -> None:
        if self.row["hashes"][name] != found:
            raise HarnessError(
                f"{self.row['id']}: this installation rebuilds its {name} otherwise than the frozen list says"
            )


@cache
def frozen_tasks() -> tuple[Task, ...]:
    return tuple(frozen_task(row) for row in read_frozen_list(FROZEN_LIST)["tasks"])


def frozen_task(row: Record) -> Task:
    """Return the task of a row of the frozen list."""
    job = FrozenSet(seed=row["seed"], size=row["size"], style=row["style"], is_fresh=False, row=row)
    return job.task(row["id"], "test")


def format_sheet(sheet: Sheet) -> str:
    """Return a sheet as the frozen list has it: its number, its width, its height and its marks."""
    return " ".join([sheet.number, *map(str, sheet.size), *sheet.marks])


def _parse_sheet(text: str) -> Sheet:
    number, width, height, *marks = text.split()
    return Sheet(number=number, size=(int(width), int(height)), marks=tuple(marks))


def gives_frozen_task_away(piece: Piece) -> bool:
    """Return whether a fresh job could not have this piece of a user's job.

    Such a job need not say which are its main pieces, so any plate or angle is taken for a fitting.
    """
    held_out = _held_out()
    is_main = piece.kind not in (Kind.PLATE, Kind.ANGLE)
    return not held_out.may_use(piece) or (is_main and held_out.has(piece))


@cache
def _held_out() -> "HeldOut":
    from steelenv.families.modelling.fresh import is_fresh
    from steelenv.families.takeoff.generate import HeldOut

    rows = read_frozen_list(FROZEN_LIST)["tasks"]
    pieces = {each for row in rows for each in row["pieces"].split()}
    return HeldOut(geometries=held_out_geometries(), pieces=pieces, may_use=is_fresh)
