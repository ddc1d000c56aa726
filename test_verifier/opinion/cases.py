"""Which edits of which pieces are tried. A longer run starts with a shorter run's cases."""

import hashlib
import itertools
import random
from dataclasses import dataclass

import steelenv
from steelenv.families.modelling.frozen import frozen_sources
from steelenv.steel.piece import Piece
from steelenv.steel.section import FLAT_KINDS, Kind
from test_verifier.opinion.edits import EDITS, OF_HOLES, edited
from test_verifier.opinion.key import key_of

# Every kind of section comes early, and the common ones come more often.
SECTION_CYCLE = (*FLAT_KINDS, Kind.PLATE, Kind.BEAM, Kind.ANGLE, Kind.PLATE, Kind.BEAM)


@dataclass(frozen=True)
class Case:
    origin: str
    piece: Piece
    kind: str
    seed: int

    @property
    def id(self):
        return f"{self.piece.kind}-{digest(self.piece)}.{self.kind}.{self.seed}"

    @property
    def tier(self):
        return self.rng_for("tier").choice(["L1", "L3"])

    def rng_for(self, purpose):
        return random.Random(f"{self.id} {purpose}")

    def build(self):
        return edited(key_of(self.piece).plain, self.piece, self.kind, self.rng_for("edit"))

    def posed(self, solid):
        rng = self.rng_for("pose")
        turned = solid.rotate((0, 0, 0), tuple(rng.gauss(0, 1) for _ in "xyz"), rng.uniform(0, 360))
        return turned.translate(tuple(rng.uniform(-2000, 2000) for _ in "xyz"))


def digest(piece):
    """A name for a piece's steel, since marks recur from job to job."""
    steel = piece.section, [(e.contours, e.holes) for e in piece.elements]
    return hashlib.sha256(repr(steel).encode()).hexdigest()[:8]


def distinct_pieces(project=None):
    """Return each different piece of a project, or else of `test` and `ext`, in order of digest."""
    # A frozen piece is taken as it was generated. Read back from its key, it is equal but has another repr.
    sources = [source for source in frozen_sources() if source.split != "shop"]
    if project:
        sources = steelenv.load_tasks(project=project, family="modelling")
    named = {digest(piece): piece for source in sources for piece in source.pieces}
    return [named[name] for name in sorted(named)]


def cases(count, generated, real=(), in_turn=11, skip=0):
    """Several edits of each piece in turn, since its key is slow to build. Every third piece is real."""

    def endless():
        stock = {kind: itertools.cycle([p for p in generated if p.kind is kind]) for kind in FLAT_KINDS}
        sections, reals, kinds = itertools.cycle(SECTION_CYCLE), itertools.cycle(real), itertools.cycle(EDITS)
        for visit in itertools.count():
            origin = "real" if real and visit % 3 == 2 else "generated"
            piece = next(reals if origin == "real" else stock[next(sections)])
            for seed, kind in enumerate(itertools.islice(kinds, in_turn), visit * in_turn):
                if piece.holes or kind not in OF_HOLES:
                    yield Case(origin, piece, kind, seed)

    return list(itertools.islice(endless(), skip, skip + count))
