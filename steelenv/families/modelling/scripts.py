"""The family's scripted agents. Each is one build, made through the real tools."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from steelenv.families.modelling.briefs import SEVERAL
from steelenv.families.modelling.table import source_from_tables
from steelenv.oracle.source import oracle_source
from steelenv.runner.family import Call, Script
from steelenv.steel.piece import Piece

if TYPE_CHECKING:
    from steelenv.families.modelling.tasks import Task


def script(name: str, task: "Task") -> Script | None:
    """Only a mutant needs the task's pieces before it plays."""
    if name == "table":
        return lambda prompt: _build(source_from_tables(prompt))
    if name == "oracle":
        return lambda _: _build(answer(task.pieces, task.tier))
    if name == "blank":
        return lambda _: _build(
            answer([Piece.stock(p.mark, p.section, p.length) for p in task.pieces], task.tier)
        )
    return _mutant(name.removeprefix("mutant:"), task)


def answer(pieces: Sequence[Piece], tier: str) -> str:
    """The oracle's script for a task."""
    return _joined([oracle_source(piece) for piece in pieces], tier)


def mutants() -> list[str]:
    from steelenv.families.modelling.mixups import MIXUPS
    from steelenv.oracle.mutants import MUTANTS

    return [*MUTANTS, *MIXUPS]


def _mutant(name: str, task: "Task") -> Script | None:
    """In a list, it spoils each piece that it applies to."""
    from steelenv.families.modelling.mixups import MIXUPS
    from steelenv.oracle.mutants import MUTANTS

    pieces, tier = task.pieces, task.tier
    if name in MIXUPS:
        wrong = MIXUPS[name].pieces(task)
        return (lambda _: _build(answer(wrong, tier))) if wrong else None
    if name not in MUTANTS:
        return None
    variants = [MUTANTS[name].variant(piece, "L1" if tier in ("L0", "L1") else "L3") for piece in pieces]
    if not any(variants):
        return None
    sources = [v.source if v else oracle_source(piece) for v, piece in zip(variants, pieces, strict=True)]
    return lambda _: _build(_joined(sources, tier))


def _joined(sources: list[str], tier: str) -> str:
    if tier not in SEVERAL:
        return sources[0]
    head = "import cadquery as cq\n"
    each = (f"{source.removeprefix(head)}\npieces.append(result)\n" for source in sources)
    return "".join([head, "\npieces = []\n", *each, "\nresult = pieces\n"])


def _build(code: str | None) -> list[Call]:
    return [("run_cadquery", {"code": code})] if code else []
