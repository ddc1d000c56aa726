"""Chooses, from one job, the pieces of a level's task and the sheet that shows them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from steelenv.families.modelling.briefs import has_distinct_pieces
from steelenv.families.modelling.fresh import is_fresh
from steelenv.families.modelling.level_jobs import sizes_near
from steelenv.families.modelling.requirements import is_plain_plate
from steelenv.jobs.difficulty import count_holes_and_cuts, is_hard
from steelenv.jobs.documents import Document
from steelenv.jobs.generator.loose import LOOSE_ROLES
from steelenv.jobs.generator.package import (
    LEAST_GATHERED,
    MOST_GATHERED,
    SHARED_SHEET_PIECES,
    Package,
    assembly_document,
    can_share_sheet,
    count_pieces,
)
from steelenv.steel.assembly import Assembly
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import L0, PieceTier

T = TypeVar("T")

# These odds are chosen for variety.
_LOOSE_CHANCE = 0.2
"""A loose piece is regular, and so easy for its size. It is taken this often where the frame has another."""
_SHARED_SHEET_CHANCE = 0.5
_DETAILED_FITTINGS_CHANCE = 0.5
_SHEET_NUMBERS = range(1, 60)
_ARRANGEMENTS = 20
"""So many orders of a job's assemblies are tried for a sheet, which costs far less than another job."""
_PIECES_PER_ASSEMBLY = 8
"""A sheet has an assembly for so many of its pieces, and two more. With more it might fit no paper."""


@dataclass(frozen=True, kw_only=True)
class LevelBrief:
    """What one task of a level asks for."""

    marks: tuple[str, ...]
    document: Document | None = None


def choose_brief(package: Package, tier: PieceTier, size: int, rng: random.Random) -> LevelBrief | None:
    """Return a fresh task of the tier, of about that size, or None if the job has none."""
    chooser = _Chooser(package, tier, size, rng)
    return chooser.list_brief() if tier.is_list else chooser.piece_brief()


class _Chooser:
    def __init__(self, package: Package, tier: PieceTier, size: int, rng: random.Random) -> None:
        self.package = package
        self.tier = tier
        self.size = size
        self.rng = rng
        self.assemblies = package.frame.assemblies
        self.loose_marks = {each.main.mark for each in self.assemblies if each.role in LOOSE_ROLES}
        self.is_first_level = size == tier.sizes[0]

    def piece_brief(self) -> LevelBrief | None:
        for piece in self._candidates():
            if not (self._suits_tier(piece) and is_fresh(piece)):
                continue
            if not self.tier.is_drawn:
                return LevelBrief(marks=(piece.mark,))
            if document := self._document_of(piece):
                return LevelBrief(marks=(piece.mark,), document=document)
        return None

    def list_brief(self) -> LevelBrief | None:
        # The first level has bare plates alone, and no other has a loose piece.
        pool = [each for each in self.assemblies if (each.role in LOOSE_ROLES) == self.is_first_level]
        if "assembly" in self.tier.sheets:
            pool = [each for each in pool if len(each.pieces) in sizes_near(self.size)]
        fresh_marks = {piece.mark for piece in _pieces_of(pool) if is_fresh(piece)}
        pool = [each for each in pool if all(piece.mark in fresh_marks for piece in each.pieces)]
        if not pool:
            return None
        for _ in range(_ARRANGEMENTS):
            first = self.rng.choice(pool)
            if "assembly" in self.tier.sheets:
                document = assembly_document(first.mark, [first], details_fittings=True)
            elif shared := self._shared_sheet(first, pool, range(self.size, self.size + 1)):
                document = shared
            else:
                continue
            if has_distinct_pieces(document, self.package.pieces):
                return LevelBrief(marks=document.marks, document=document)
        return None

    def _candidates(self) -> list[Piece]:
        """Return the pieces of the right size, in the order in which to try them."""
        sizes = sizes_near(self.size)
        sized = [piece for piece in self.package.frame.pieces if count_holes_and_cuts(piece) in sizes]
        loose = self._by_sort([piece for piece in sized if piece.mark in self.loose_marks])
        framed = self._by_sort([piece for piece in sized if piece.mark not in self.loose_marks])
        # A frame's bare plates come in few sizes, so the first level takes loose ones.
        if self.is_first_level or self.rng.random() < _LOOSE_CHANCE:
            return [*loose, *framed]
        return [*framed, *loose]

    def _by_sort(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Shuffle the pieces so that each sort is as likely to come first, however few it has."""
        sorts = defaultdict(list)
        for piece in self._shuffled(pieces):
            sorts[piece.kind, bool(piece.bends)].append(piece)
        return [piece for sort in self._shuffled(list(sorts.values())) for piece in sort]

    def _suits_tier(self, piece: Piece) -> bool:
        if self.tier.needs_hard_piece:
            return is_hard(piece)
        if self.tier is L0 or self.size == 0:
            return is_plain_plate(piece)
        return True

    def _document_of(self, piece: Piece) -> Document | None:
        """Return a document of one of the tier's kinds that details the piece."""
        if "set" in self.tier.sheets:
            return self.package.set_document(piece.mark)
        own = [each for each in self.assemblies if each.main.mark == piece.mark]
        assembly = self.rng.choice(own or [each for each in self.assemblies if each.count(piece)])
        if self.package.order.style.habits:  # Such a shop gives each piece one sheet, and nothing else.
            return self.package.documents[f"assemblies/{assembly.mark}" if own else f"parts/{piece.mark}"]
        # A member is always drawn with its fittings, and a fitting only sometimes with its member.
        if piece.mark in self.loose_marks or self.is_first_level:
            is_on_assembly = False
        else:
            is_on_assembly = bool(own) or self.rng.random() < _SHARED_SHEET_CHANCE
        if self.tier.needs_hard_piece or (is_on_assembly and "multi-assembly" in self.tier.sheets):
            return self._shared_sheet(assembly, self.assemblies, SHARED_SHEET_PIECES)
        if is_on_assembly:
            details_fittings = not own or self.rng.random() < _DETAILED_FITTINGS_CHANCE
            return assembly_document(assembly.mark, [assembly], details_fittings)
        if "gather" in self.tier.sheets:
            return self._gather_sheet(piece)
        return Document(name=f"parts/{piece.mark}", kind="part", parts=(piece.mark,))

    def _gather_sheet(self, piece: Piece) -> Document | None:
        """Return a sheet of the piece among other small ones of its kind."""
        members = {each.main.mark for each in self.assemblies} - self.loose_marks
        others = [
            other.mark
            for other in self.package.frame.pieces
            if other.kind is piece.kind and other.mark != piece.mark and other.mark not in members
        ]
        if not others:
            return None
        count = LEAST_GATHERED if self.is_first_level else self.rng.randint(LEAST_GATHERED, MOST_GATHERED)
        marks = sorted([piece.mark, *self._shuffled(others)[: count - 1]])
        return Document(name=f"gathers/G{self.rng.choice(_SHEET_NUMBERS)}", kind="gather", parts=tuple(marks))

    def _shared_sheet(
        self, first: Assembly, pool: Sequence[Assembly], piece_counts: range
    ) -> Document | None:
        """Return a sheet of one assembly and some others, which has one of those numbers of pieces."""
        most_assemblies = 2 + max(piece_counts) // _PIECES_PER_ASSEMBLY
        # A member takes far more paper than a fitting, so those with their share of the pieces come first.
        share = max(piece_counts) // most_assemblies
        sharing = [first]
        for other in sorted(self._shuffled(pool), key=lambda each: len(each.pieces) <= share):
            if can_share_sheet(other, sharing, piece_counts, most_assemblies):
                sharing.append(other)
            if len(sharing) > 1 and count_pieces(sharing) in piece_counts:
                sharing.sort(key=lambda each: each.mark)
                number = f"S{self.rng.choice(_SHEET_NUMBERS)}"
                document = assembly_document(number, sharing, details_fittings=True)
                # A loose plate may be the very piece that is another assembly's fitting.
                return document if len(set(document.marks)) == len(document.marks) else None
        return None

    def _shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))


def _pieces_of(assemblies: Sequence[Assembly]) -> list[Piece]:
    return list({piece.mark: piece for assembly in assemblies for piece in assembly.pieces}.values())
