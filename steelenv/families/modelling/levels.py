"""Makes a fresh task of one level. It holds its finished files, and nothing of its seed."""

import random
from functools import partial

from steelenv.contract.tasks import DRAWING, Files, Task, fresh_id
from steelenv.drawings.sheets import PaperTooSmallError
from steelenv.errors import HarnessError
from steelenv.families.modelling.fairness.details import details_of, legend_note
from steelenv.families.modelling.files import FAMILY, VERSION, context_note, key_of_pieces, shown_note
from steelenv.families.modelling.frozen import context_of
from steelenv.families.modelling.level_briefs import LevelBrief, choose_brief
from steelenv.families.modelling.level_jobs import level_job
from steelenv.families.modelling.sources import kind_of
from steelenv.jobs.generator.package import Package
from steelenv.steel.tiers import PieceTier

_MOST_JOBS = 60
"""Most tasks come from the first job or the second, so this many without one mean a broken generator."""


def level_task(tier: PieceTier, level: int, seed: int) -> Task:
    """Return the task that a seed gives at one of a tier's levels."""
    size = tier.size_at(level)
    rng = random.Random(f"level {tier.name} {level} {seed}")
    for _ in range(_MOST_JOBS):
        package = level_job(tier, size, rng)
        brief = choose_brief(package, tier, size, rng)
        if brief is None:
            continue
        try:
            given, notes = _papers(package, brief)
        except PaperTooSmallError:
            continue
        pieces = [package.pieces[mark] for mark in brief.marks]
        return Task(
            id=fresh_id(seed, level, tier.name),
            family=FAMILY,
            tier=tier.name,
            kind=kind_of(tier, pieces[0]),
            split="train",
            version=VERSION,
            level=level,
            make_key=partial(dict, key_of_pieces(pieces)),
            make_given=partial(dict, given),
            make_notes=partial(dict, notes),
        )
    raise HarnessError(f"none of {_MOST_JOBS} jobs has a task of {tier.name} at level {level}")


def _papers(package: Package, brief: LevelBrief) -> tuple[Files, Files]:
    """Return the task's given files and its notes."""
    if brief.document is None:
        return {}, {}
    sheets = package.draw(brief.document)
    notes = {**shown_note(package.shown_by(brief.document)), **legend_note(details_of(sheets, brief.marks))}
    return {DRAWING: package.pdf(sheets)}, {**notes, **context_note(context_of(package.order.style.name))}
