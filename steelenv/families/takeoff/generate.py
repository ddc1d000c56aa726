"""Plans the drawing set of a job with an exact number of distinct pieces.

A job is released in sequences, as a large one is in the trade. Each is a small building from the job
generator, whose assemblies are taken until there are enough pieces. A piece that comes again in a later
sequence keeps its mark. Every draw comes from one seeded stream, so a change to them changes the frozen jobs.
"""

import hashlib
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import groupby

from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.styles import EXT_STYLE, STYLES
from steelenv.errors import HarnessError
from steelenv.families.takeoff.plans import SheetPlan
from steelenv.jobs.frame import Frame
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.orders import order_of
from steelenv.jobs.likeness import Signature, geometry_hash, landmarks, signatures
from steelenv.jobs.seeded import SEED_BITS
from steelenv.steel.assembly import Assembly
from steelenv.steel.contour import tidy
from steelenv.steel.inches import INCH, inches, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.section import Section

USUAL_STYLES = tuple(name for name in STYLES if name != EXT_STYLE)

_MOST_BAYS = 8
"""A sequence is as large as the jobs of the modelling tasks, and so has their mix of pieces."""
_LEAST_BAYS = 2
_PIECES_TO_A_BAY = 8
"""A bay gives at least about so many, so a small job need not detail a whole sequence to take a few."""
_MOST_BARREN_SEQUENCES = 50
"""Nearly every sequence has a member that fits, so this many in a row without one mean a fault of ours."""
_FIRST_NUMBER = 101

# These give a mix of small sheets and crowded ones.
_ASSEMBLIES_ON_A_SHEET = (1, 1, 2, 3, 4)
_FITTINGS_ON_A_SHEET = (4, 10)

# The job of one piece is a bare plate of these sizes, in sixteenths of an inch.
_PLATE_THICKNESSES = (4, 6, 8, 10, 12, 16)
_PLATE_WIDTHS = range(48, 177, 8)
_PLATE_EXTRA_LENGTHS = range(8, 193, 8)
_PLATE_GRADE = "A36"

_HASH_LENGTH = 10


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """No main member of a job, and no piece that is a job alone, may be like one of these."""

    geometries: Set[str] = frozenset()
    """These are from `geometry_hash`, which takes no account of a long piece's length."""
    pieces: Set[str] = frozenset()
    """These are from `exact_hash`."""
    may_use: Callable[[Piece], bool] = lambda _: True
    """Every piece must pass this test, even a fitting."""

    def has(self, piece: Piece) -> bool:
        return geometry_hash(piece) in self.geometries or exact_hash(piece) in self.pieces


def exact_hash(piece: Piece) -> str:
    """Return a short name for a piece's shape and its length, each to a sixteenth of an inch."""
    text = f"{geometry_hash(piece)} {sixteenths(piece.length)}"
    return hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH]


def job_name(seed: int) -> str:
    """Return the name that a job's sheets print, from which its seed does not follow."""
    digest = hashlib.sha256(f"takeoff name {seed}".encode()).digest()
    return f"J{10_000 + int.from_bytes(digest) % 90_000}"


def plan_job(seed: int, size: int, held_out: HeldOut, style: str | None = None) -> list[SheetPlan]:
    """Return the sheets of a job of this many pieces. Each piece is detailed on just one of them."""
    rng = random.Random(f"takeoff {seed} {size}")
    name = job_name(seed)
    first = _next_building(rng, size)
    order = order_of(replace(first, name=name), style or rng.choice(USUAL_STYLES))
    order = replace(order, style=replace(order.style, is_fresh=True))
    if size == 1:
        plate = _bare_plate(rng, name, held_out)
        return [SheetPlan(number=plate.mark, order=order, parts=(plate,))]

    job = _Job(name, size, held_out, rng)
    job.add_sequence(first, order)
    barren = 0
    while job.room:
        room = job.room
        building = _next_building(rng, room)
        job.add_sequence(building, replace(order, bolt=building.bolt))
        barren = barren + 1 if job.room == room else 0
        if barren == _MOST_BARREN_SEQUENCES:
            raise HarnessError(f"job {name}: no building has a member for the last {room} of its pieces")
    return list(job.sheets())


@dataclass(frozen=True, kw_only=True)
class _Sequence:
    order: ShopOrder
    """Each sequence has its own usual bolt, which its sheets note."""
    assemblies: list[Assembly]
    fittings: list[Piece]
    """These are the fittings that no earlier sequence has."""


class _Job:
    """A job takes the assemblies of one building after another, and gives their pieces its own marks."""

    def __init__(self, name: str, size: int, held_out: HeldOut, rng: random.Random) -> None:
        self.name = name
        self.room = size
        """So many more distinct pieces are wanted."""
        self._held_out = held_out
        self._rng = rng
        self._marks: dict[Signature, str] = {}
        self._sequences: list[_Sequence] = []
        self._assembly_count = 0

    def add_sequence(self, building: Frame, order: ShopOrder) -> None:
        """Take each assembly whose main piece is new, if there is room for that and its new fittings."""
        shapes = {piece.mark: _shape_of(piece) for piece in building.pieces}
        taken: list[Assembly] = []
        new: dict[Signature, Piece] = {}
        for assembly in self._rng.sample(building.assemblies, len(building.assemblies)):
            pieces = {shapes[piece.mark]: piece for piece in assembly.pieces}
            unseen = {
                shape: piece
                for shape, piece in pieces.items()
                if shape not in self._marks and shape not in new
            }
            is_new = shapes[assembly.main.mark] in unseen
            if not is_new or len(unseen) > self.room or self._held_out.has(assembly.main):
                continue
            if all(map(self._held_out.may_use, unseen.values())):
                taken.append(assembly)
                new |= unseen
                self.room -= len(unseen)
        # The numbers are shuffled, so that a mark says nothing of the sheet that its piece is on.
        first_number = _FIRST_NUMBER + len(self._marks)
        numbers = self._rng.sample(range(first_number, first_number + len(new)), len(new))
        for (shape, piece), number in zip(new.items(), numbers, strict=True):
            self._marks[shape] = f"{piece.mark[0]}{number}"

        marks = {old: self._marks[shape] for old, shape in shapes.items() if shape in self._marks}
        mains = {assembly.main.mark for assembly in taken}
        taken.sort(key=lambda assembly: assembly.role)
        self._sequences.append(
            _Sequence(
                order=order,
                assemblies=[self._marked_assembly(assembly, marks) for assembly in taken],
                fittings=[self._marked(piece, marks) for piece in new.values() if piece.mark not in mains],
            )
        )

    def sheets(self) -> Iterator[SheetPlan]:
        """Yield each sequence's sheets of assemblies, and then its gather sheets of fittings."""
        quantities = Counter[str]()
        for sequence in self._sequences:
            for assembly in sequence.assemblies:
                for piece in assembly.pieces:
                    quantities[piece.mark] += assembly.quantity * assembly.count(piece)
        numbers = Counter[str]()
        for sequence in self._sequences:
            for assemblies in self._assembly_groups(sequence.assemblies):
                numbers["S"] += 1
                yield SheetPlan(number=f"S{numbers['S']}", order=sequence.order, assemblies=assemblies)
            for fittings in self._fitting_groups(sequence.fittings):
                numbers["G"] += 1
                parts = tuple(replace(piece, quantity=quantities[piece.mark]) for piece in fittings)
                yield SheetPlan(number=f"G{numbers['G']}", order=sequence.order, parts=parts)

    def _marked(self, piece: Piece, marks: dict[str, str]) -> Piece:
        return replace(piece, mark=marks[piece.mark], order=self.name)

    def _marked_assembly(self, assembly: Assembly, marks: dict[str, str]) -> Assembly:
        self._assembly_count += 1
        return replace(
            assembly,
            mark=f"{assembly.mark[0]}{self._assembly_count}",
            main=replace(self._marked(assembly.main, marks), quantity=assembly.quantity),
            fittings=tuple(
                replace(each, piece=self._marked(each.piece, marks)) for each in assembly.fittings
            ),
        )

    def _assembly_groups(self, assemblies: Sequence[Assembly]) -> Iterator[tuple[Assembly, ...]]:
        """Yield the assemblies of each sheet, which have one role."""
        for _, group in groupby(assemblies, lambda assembly: assembly.role):
            left = tuple(group)
            while left:
                count = self._rng.choice(_ASSEMBLIES_ON_A_SHEET)
                yield left[:count]
                left = left[count:]

    def _fitting_groups(self, fittings: Sequence[Piece]) -> Iterator[tuple[Piece, ...]]:
        """Yield the fittings of each sheet. Plates are apart from angles, as the shop cuts them."""
        in_order = sorted(fittings, key=lambda piece: (piece.mark[0], int(piece.mark[1:])))
        for _, group in groupby(in_order, lambda piece: piece.mark[0]):
            left = tuple(group)
            while left:
                count = self._rng.randint(*_FITTINGS_ON_A_SHEET)
                yield left[:count]
                left = left[count:]


def _next_building(rng: random.Random, wanted: int) -> Frame:
    bays = min(max(wanted // _PIECES_TO_A_BAY, _LEAST_BAYS), _MOST_BAYS)
    return generate(rng.getrandbits(SEED_BITS), bays)


def _shape_of(piece: Piece) -> Signature:
    """Return what two pieces share if a rotation makes them alike."""
    return min(signature for _, signature in signatures(piece.section.name, landmarks(piece)))


def _bare_plate(rng: random.Random, job: str, held_out: HeldOut) -> Piece:
    while True:
        thickness, width = rng.choice(_PLATE_THICKNESSES), rng.choice(_PLATE_WIDTHS)
        length = width + rng.choice(_PLATE_EXTRA_LENGTHS)
        name = f"PL{inches(thickness)}X{inches(width)}"
        section = Section.plate(name, _millimetres(width), _millimetres(thickness))
        plate = Piece.stock(f"p{_FIRST_NUMBER}", section, _millimetres(length))
        if held_out.may_use(plate) and not held_out.has(plate):
            return replace(plate, order=job, grade=_PLATE_GRADE)


def _millimetres(in_sixteenths: int) -> float:
    return tidy(in_sixteenths * INCH / 16)
