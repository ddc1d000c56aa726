"""An endless supply of tasks that give nothing of the benchmark away."""

import hashlib
import random
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

from steelenv.families.frozen_lists import DATA
from steelenv.families.modelling.briefs import briefs
from steelenv.families.modelling.frozen import FROZEN_LIST, frozen_sources, held_out_geometries
from steelenv.families.modelling.sources import ModellingSource, new_source
from steelenv.jobs.cache import cache_folder, cached_file, checksum, code_digest
from steelenv.jobs.documents import Shown
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.jobs.likeness import Lookalikes, geometry_hash
from steelenv.jobs.seeded import SEED_BITS, hash_texts
from steelenv.steel.piece import Piece

BAYS = 8
"""The jobs of the `test` split have as many."""
MOST_TASKS_OF_A_JOB = 50
"""With no more than this, even a small export has several jobs and shops."""
_NAME_DIGITS = 12
"""A job's name has as many hexadecimal digits as any fresh task's id."""

_LOCK = threading.RLock()
"""A package fills its own caches as it is used, so only one thread may use one at a time."""


@dataclass(frozen=True)
class FreshJob:
    """A job that is known by its seed. Its sheets never reach the disk, where they would pile up."""

    seed: int

    def piece(self, label: str) -> Piece:
        with _LOCK:
            return _package(self.seed).pieces[label]

    def pdf(self, name: str) -> bytes:
        with _LOCK:
            return _pdf(self.seed, name)

    def shown(self, name: str) -> Shown:
        with _LOCK:
            return _package(self.seed).shown(name)


def fresh_sources(tiers: Collection[str], seed: int) -> Iterator[ModellingSource]:
    """Yield tasks of these tiers, a job at a time."""
    rng = random.Random(f"train {seed}")
    while True:
        job = FreshJob(rng.getrandbits(SEED_BITS))
        with _LOCK:
            package = _package(job.seed)
            offered = briefs(package.pieces, package.documents.values())
            wanted = [brief for brief in offered if brief.tier.name in tiers]
        shuffled = rng.sample(wanted, len(wanted))
        fresh = (brief for brief in shuffled if all(is_fresh(job.piece(label)) for label in brief.labels))
        for brief in islice(fresh, MOST_TASKS_OF_A_JOB):
            yield new_source(_job_name(seed, job), job, brief, "train")


def is_fresh(piece: Piece) -> bool:
    """Return whether it is unlike each piece that the benchmark asks for alone, or as a main member."""
    geometries, lookalikes = _benchmark()
    return geometry_hash(piece) not in geometries and not lookalikes.has(piece)


def _job_name(seed: int, job: FreshJob) -> str:
    """Return the start of the ids of a job's tasks.

    The job's own seed is short enough to search for, so the hash takes in the caller's too.
    """
    return "T" + hashlib.sha256(f"job {seed} {job.seed}".encode()).hexdigest()[:_NAME_DIGITS]


@cache
def _benchmark() -> tuple[set[str], Lookalikes]:
    """It takes many seconds to rebuild every frozen job, so their pieces' landmarks are kept on disk."""

    def landmarks() -> bytes:
        members = dict.fromkeys(piece for source in frozen_sources() for piece in source.members)
        return Lookalikes(members).to_bytes()

    name = hash_texts([checksum(DATA / FROZEN_LIST), code_digest(Lookalikes.__module__)])
    path = cached_file(cache_folder("lookalikes") / f"{name}.npz", landmarks, is_private=False)
    return held_out_geometries(), Lookalikes.from_bytes(path.read_bytes())


@lru_cache(maxsize=4)
def _package(seed: int) -> Package:
    return Package(generate(seed, BAYS, hollow=False), is_fresh=True)


@lru_cache(maxsize=MOST_TASKS_OF_A_JOB)
def _pdf(seed: int, name: str) -> bytes:
    package = _package(seed)
    return package.pdf(package.sheets(name))
