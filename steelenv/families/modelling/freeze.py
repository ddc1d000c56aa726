"""Chooses the benchmark's tasks from its jobs, and writes the frozen list. `tox -e freeze` runs it."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache

from tqdm import tqdm

from steelenv.contract.tools import BUDGET
from steelenv.drawings.styles import EXT_STYLE
from steelenv.families.frozen_lists import DATA, frozen_text
from steelenv.families.modelling.briefs import briefs
from steelenv.families.modelling.files import VERSION
from steelenv.families.modelling.fresh import BAYS
from steelenv.families.modelling.frozen import FROZEN_LIST
from steelenv.families.modelling.prompts import prompt
from steelenv.families.modelling.shop_split import choose_shop, shop_jobs
from steelenv.families.modelling.sources import ModellingSource, new_source
from steelenv.jobs.difficulty import count_cuts, count_dimensions
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.likeness import geometry_hash
from steelenv.jobs.seeded import SEED_BITS, SeededJob, hash_sheet_text, hash_texts
from steelenv.nc1.writer import format_nc1
from steelenv.records import Record
from steelenv.steel.section import Section
from steelenv.steel.tiers import H1, H2, H3, H4, L0, L1, L3, L4, L5, L6, TIERS, PieceTier

Quota = dict[tuple[PieceTier, str], int]
"""A quota has the number of tasks of each tier and kind, with the scarcest first. H2 takes H1's pieces."""

TEST_QUOTA: Quota = {
    (H1, "beam"): 50, (H1, "plate"): 28, (H1, "bent"): 22, (H3, "angle"): 25, (H3, "beam"): 94,
    (L0, "plate"): 14, (L3, "angle"): 36, (L4, "angle"): 15, (L1, "angle"): 8,
    (L3, "plate"): 82, (L4, "plate"): 30, (L1, "plate"): 12,
    (L3, "beam"): 132, (L4, "beam"): 69, (L1, "beam"): 15,
    (L5, "assembly"): 44, (H4, "assembly"): 96, (L6, "assembly"): 30,
}  # fmt: skip
EXT_QUOTA: Quota = {
    (L3, "tee"): 5, (L4, "tee"): 2, (L1, "tee"): 1,
    (L3, "tube"): 8, (L4, "tube"): 4, (L1, "tube"): 1,
    (L3, "channel"): 9, (L4, "channel"): 4, (L1, "channel"): 2,
    (L3, "angle"): 5, (L4, "angle"): 2, (L3, "plate"): 14, (L4, "plate"): 6, (L1, "plate"): 3,
    (L3, "beam"): 20, (L4, "beam"): 10, (L1, "beam"): 4, (L5, "assembly"): 10,
}  # fmt: skip

_TEST_STYLES = ("harbor", "prairie", "summit") * 6
"""The `test` split has a job in each of these shops' styles."""
_EXT_BAYS = 32
"""The `ext` split has one job, which must be this large to fill its quota."""
_OTHER_SEEDS = range(1000, 1040)
"""These are the seeds of the jobs that show which fittings are standard. The audit learns from others."""

_geometry = cache(geometry_hash)


def freeze() -> str:
    """Return the text of the frozen list."""
    jobs = seeded_jobs()
    taken: set[str] = set()
    # The smaller split chooses first, since it has fewer pieces to choose from.
    ext = choose("ext", jobs["ext"], EXT_QUOTA, taken)
    test = choose("test", jobs["test"], TEST_QUOTA, taken)
    shop = sorted(choose_shop(jobs["shop"], taken), key=lambda source: hash_texts([source.id]))
    task_rows = [_task_row(source) for source in tqdm([*test, *ext, *shop], "Drawing", unit=" tasks")]
    job_rows = [_job_row(job, split) for split in ("test", "ext", "shop") for job in jobs[split]]
    return frozen_text(VERSION, task_rows, job_rows)


def seeded_jobs() -> dict[str, list[SeededJob]]:
    """Return each split's jobs."""
    rng = random.Random("steelenv 1")
    test = [SeededJob(seed=rng.getrandbits(SEED_BITS), bays=BAYS, style=style) for style in _TEST_STYLES]
    ext = SeededJob(seed=rng.getrandbits(SEED_BITS), bays=_EXT_BAYS, style=EXT_STYLE, hollow=True)
    return {"ext": [ext], "test": test, "shop": shop_jobs()}


def choose(split: str, jobs: Sequence[SeededJob], quota: Quota, taken: set[str]) -> list[ModellingSource]:
    """Choose a split's tasks, and add their geometries to `taken`, which the other splits may not use."""
    offers = [
        new_source(job.package.frame.name, job, brief, split)
        for job in jobs
        for brief in briefs(job.package.pieces, job.package.documents.values())
    ]
    offers = [offer for offer in offers if _shows_fittings(offer) and taken.isdisjoint(_geometries(offer))]
    random.Random(split).shuffle(offers)

    used: set[frozenset[str]] = set()
    chosen = []
    for (tier, kind), count in quota.items():
        chosen += _fill_quota(offers, tier, kind, count, used)
    chosen = [_replacement(each, offers, used) if _is_given_away(each) else each for each in chosen]
    hard_pieces = {(each.job, each.brief.subject) for each in chosen if each.brief.tier is H1}
    chosen += [o for o in offers if o.brief.tier is H2 and (o.job, o.brief.subject) in hard_pieces]

    for source in chosen:
        taken.update(_geometries(source))
    # Each tier is shuffled, so that its first few tasks are a fair sample of it.
    return sorted(
        chosen, key=lambda source: (list(TIERS).index(source.brief.tier.name), hash_texts([source.id]))
    )


def task_hash(source: ModellingSource, wording: str) -> str:
    """Return a hash of a task's prompt, its keys and the wording of its drawing."""
    keys = [format_nc1(piece) for piece in source.pieces]
    words = prompt(source.pieces, source.brief.tier, BUDGET, source.context.is_metric)
    return hash_texts([words, *keys, wording])


def _fill_quota(
    offers: Sequence[ModellingSource], tier: PieceTier, kind: str, count: int, used: set[frozenset[str]]
) -> list[ModellingSource]:
    """The hard tiers take what has most to read. In the others, at least two beams in three are cut."""
    candidates = [offer for offer in offers if offer.brief.tier is tier and _quota_kind(offer) == kind]
    if tier.is_hard:
        candidates.sort(key=lambda offer: -sum(count_dimensions(piece) for piece in offer.pieces))
    chosen = []
    for number in range(count):
        unused = [offer for offer in candidates if _identity(offer) not in used]
        if not unused:
            raise SystemExit(f"the jobs have {number} of the {count} {kind} tasks that {tier.name} needs")
        source = unused[0]
        if kind == "beam" and not tier.is_hard and number % 3 < 2:
            source = next((offer for offer in unused if count_cuts(offer.pieces[0])), source)
        used.add(_identity(source))
        chosen.append(source)
    return chosen


def _replacement(
    source: ModellingSource, offers: Sequence[ModellingSource], used: set[frozenset[str]]
) -> ModellingSource:
    """Return an unused task of the same tier and kind, which its prompt does not give away."""
    alike = (offer for offer in offers if offer.brief.tier is source.brief.tier and offer.kind == source.kind)
    found = next(offer for offer in alike if _identity(offer) not in used and not _is_given_away(offer))
    used.add(_identity(found))
    return found


def _is_given_away(source: ModellingSource) -> bool:
    """Return whether its prompt names a section whose commonest piece it is, so it needs no drawing."""
    piece = source.pieces[0]
    return source.brief.tier is L3 and _commonest().get(piece.section) == (_geometry(piece), piece.length)


@cache
def _commonest() -> dict[Section, tuple[str, float]]:
    """Return the geometry and the length that each section has most often."""
    pieces = (piece for seed in _OTHER_SEEDS for piece in generate(seed, BAYS, hollow=False).pieces)
    counts = Counter((piece.section, (geometry_hash(piece), piece.length)) for piece in pieces)
    commonest: dict[Section, tuple[str, float]] = {}
    for (section, form), _ in counts.most_common():
        commonest.setdefault(section, form)
    return commonest


def _quota_kind(source: ModellingSource) -> str:
    if source.brief.tier is H1 and source.pieces[0].bends:
        return "bent"
    return source.kind


def _shows_fittings(source: ModellingSource) -> bool:
    """A beam is never taken from a single-part sheet, where it has no fittings."""
    return source.kind != "beam" or not (source.brief.document or "").startswith("parts/")


def _geometries(source: ModellingSource) -> list[str]:
    return [_geometry(piece) for piece in source.members]


@cache
def _identity(source: ModellingSource) -> frozenset[str]:
    """Return what two tasks share if they ask for the same solids."""
    return frozenset(_geometry(piece) for piece in source.pieces)


def _task_row(source: ModellingSource) -> Record:
    """Return a task's row, and note the hash of its drawing's wording in its job."""
    job, document = source.job, source.brief.document
    assert isinstance(job, SeededJob)
    if document and document not in job.hashes:
        job.hashes[document] = hash_sheet_text(job.package.sheets(document))
    return {
        "id": source.id,
        "kind": source.kind,
        "marks": list(source.brief.labels),
        "document": document,
        "geometry": _geometries(source),
        "hash": task_hash(source, job.hashes[document] if document else ""),
    }


def _job_row(job: SeededJob, split: str) -> Record:
    frame = job.package.frame
    pieces = hash_texts(format_nc1(piece) for piece in frame.pieces)
    return {
        "name": frame.name,
        "split": split,
        "seed": job.seed,
        "bays": job.bays,
        "style": job.style,
        "hollow": job.hollow,
        "form": job.form,
        "hashes": {"pieces": pieces, **dict(sorted(job.hashes.items()))},
    }


if __name__ == "__main__":
    (DATA / FROZEN_LIST).write_text(freeze())
