"""Chooses the tasks of the `shop` split: what real jobs hold, on sheets that are drawn as real shops draw."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from steelenv.drawings.styles import METRIC_STYLE, SHOP_STYLES
from steelenv.families.modelling.briefs import briefs
from steelenv.families.modelling.fresh import BAYS
from steelenv.families.modelling.frozen import context_of
from steelenv.families.modelling.sources import ModellingSource, new_source
from steelenv.jobs.difficulty import count_cuts, count_holes_and_cuts, difficulties
from steelenv.jobs.likeness import geometry_hash
from steelenv.jobs.seeded import SEED_BITS, SeededJob
from steelenv.steel.tiers import L3, L4

SPLIT = "shop"
STYLES = (*SHOP_STYLES, METRIC_STYLE.name)
_JOBS_OF_A_STYLE = 2
_TASKS_OF_A_JOB = 36
"""Six jobs then give 216 tasks, and none needs two pieces that differ only in length."""


def shop_jobs() -> list[SeededJob]:
    rng = random.Random("steelenv shop 1")
    return [
        SeededJob(seed=rng.getrandbits(SEED_BITS), bays=BAYS, style=style, form="sloped")
        for style in STYLES * _JOBS_OF_A_STYLE
    ]


def choose_shop(jobs: Sequence[SeededJob], taken: set[str]) -> list[ModellingSource]:
    """Choose the tasks, and add their geometries to `taken`. None has a geometry that is there already."""
    chosen = []
    for job in jobs:
        own: list[ModellingSource] = []
        for offer in _each_sort_in_turn(job):
            geometry = geometry_hash(offer.pieces[0])
            if geometry not in taken and len(own) < _TASKS_OF_A_JOB:
                taken.add(geometry)
                own.append(offer)
        if len(own) < _TASKS_OF_A_JOB:
            raise SystemExit(f"a job has {len(own)} of the {_TASKS_OF_A_JOB} tasks that {SPLIT} needs")
        chosen += own
    return chosen


def _each_sort_in_turn(job: SeededJob) -> Iterator[ModellingSource]:
    """Yield the job's main pieces, one of each sort before a second of any, so that rare ones get in."""
    package = job.package
    roles = {assembly.main.mark: assembly.role for assembly in package.frame.assemblies}
    offers = [
        replace(new_source(package.frame.name, job, brief, SPLIT), context=context_of(job.style))
        for brief in briefs(package.pieces, package.documents.values())
        if brief.tier in (L3, L4) and brief.subject in roles and str(brief.document).startswith("assemblies/")
    ]
    random.Random(package.frame.name).shuffle(offers)
    sorts: dict[Hashable, list[ModellingSource]] = defaultdict(list)
    for offer in offers:
        (piece,) = offer.pieces
        # Plain stock would test only the reading of its length, and a bent plate only a convention.
        # An embed is plain too, but its studs are dimensioned like holes.
        if (count_holes_and_cuts(piece) or roles[piece.mark] == "EMBED") and not piece.bends:
            sort = piece.kind, roles[piece.mark], count_cuts(piece), "skew" in difficulties(piece)
            sorts[sort].append(offer)
    for turn in zip_longest(*sorts.values()):
        yield from filter(None, turn)
