"""The family's scripted agents. Each is one build, made through the real tools."""

import difflib

from steelenv.errors import InputError, printable
from steelenv.families.modelling.table import source_from_tables
from steelenv.oracle.source import oracle_source
from steelenv.runner.family import Call, Script
from steelenv.steel.piece import Piece


def script(name: str, piece: Piece, tier: str) -> Script | None:
    if name == "table":
        return lambda prompt: _build(source_from_tables(prompt))
    if name == "oracle":
        return lambda _: _build(oracle_source(piece))
    if name == "blank":
        return lambda _: _build(oracle_source(Piece.stock(piece.mark, piece.section, piece.length)))
    return _mutant(name.removeprefix("mutant:"), piece, tier)


def _mutant(name: str, piece: Piece, tier: str) -> Script | None:
    from steelenv.oracle.mutants import MUTANTS

    if name not in MUTANTS:
        near = difflib.get_close_matches(name, MUTANTS, cutoff=0.3) or MUTANTS
        raise InputError(printable(f"there is no mutant '{name}'; try {', '.join(near)}"))
    variant = MUTANTS[name].variant(piece, "L1" if tier in ("L0", "L1") else "L3")
    return (lambda _: _build(variant.source)) if variant else None


def _build(code: str | None) -> list[Call]:
    return [("run_cadquery", {"code": code})] if code else []
