"""Generates the small job from which a level's task is taken.

An ordinary job seldom has a very plain piece or a very busy one. So this one also gets some loose pieces,
and more of other trades' work on a few beams, both aimed at the level's size. At some of the higher
levels it may instead be a sloped building, as in the `shop` split.
"""

import random
from collections.abc import Callable
from functools import partial

from steelenv.drawings.styles import METRIC_STYLE, SHOP_STYLES
from steelenv.jobs.difficulty import count_holes_and_cuts
from steelenv.jobs.generator.extras import add_more_fittings, add_more_holes
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.loose import add_loose_angle, add_loose_bent_plate, add_loose_plate
from steelenv.jobs.generator.package import Package
from steelenv.jobs.generator.parts import DraftPart
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.tiers import L1, L3, L4, PieceTier

_BAYS = 3
"""So many take a fraction of a second, and may have two storeys, with their gussets and cable holes."""
_SEED_BITS = 128
_HOLLOW_CHANCE = 0.4
_SIZE_SPREAD = 0.25
"""A task's size is within this share of its level's, so no two levels have a size in common."""
_LOOSE_OF_A_SORT = 4
"""So many loose plates fill a gather sheet."""
_BUSY_BEAMS = 10
"""With so many, nearly every job has one of the wanted size."""
_USUAL_HOLES_AND_CUTS = 16
"""Every job has beams with about this many."""
_USUAL_PIECES = 4
"""Every job has assemblies with about this many."""
_ASSEMBLIES_ON_A_FULL_SHEET = 4
"""The largest paper holds this many busy beams with their fittings' details."""
_SLOPED_CHANCE = 0.5
_SIZES_OF_SLOPED_JOBS = (8, 16, 32)
"""A job like those of the `shop` split has no hole that serves nothing, and so no piece of a larger size."""
_STYLES_OF_SLOPED_JOBS = {
    L1.name: tuple(SHOP_STYLES),
    L3.name: (*SHOP_STYLES, METRIC_STYLE.name),
    L4.name: (METRIC_STYLE.name,),  # The other two put only one piece on a sheet.
}


def sizes_near(size: int) -> range:
    """Return the sizes that a task may have at a level of this size."""
    spread = int(size * _SIZE_SPREAD)
    return range(size - spread, size + spread + 1)


def level_job(tier: PieceTier, size: int, rng: random.Random) -> Package:
    """Return a job that is likely to have a task of the tier, of about that size."""
    styles = _STYLES_OF_SLOPED_JOBS.get(tier.name)
    if styles and size in _SIZES_OF_SLOPED_JOBS and rng.random() < _SLOPED_CHANCE:
        frame = generate(rng.getrandbits(_SEED_BITS), _BAYS, form="sloped")
        return Package(frame, rng.choice(styles), is_fresh=True)

    add_work: Callable[[Structure], None]
    if not tier.is_list:
        add_work = partial(_add_holes_and_cuts, size=size)
    elif "multi-assembly" in tier.sheets:
        add_work = partial(_add_pieces, per_assembly=size // _ASSEMBLIES_ON_A_FULL_SHEET)
    else:
        add_work = partial(_add_pieces, per_assembly=size)
    hollow = rng.random() < _HOLLOW_CHANCE
    return Package(generate(rng.getrandbits(_SEED_BITS), _BAYS, hollow, add_work), is_fresh=True)


def _add_holes_and_cuts(structure: Structure, size: int) -> None:
    for add_loose in (add_loose_plate, add_loose_angle, add_loose_bent_plate):
        for _ in range(_LOOSE_OF_A_SORT):
            add_loose(structure, structure.pick(*sizes_near(size)))
    if size <= _USUAL_HOLES_AND_CUTS:
        return
    for beam in _some_beams(structure):
        add_more_holes(structure, beam, size - count_holes_and_cuts(beam.to_piece()))


def _add_pieces(structure: Structure, per_assembly: int) -> None:
    if per_assembly <= 1:
        for _ in range(_LOOSE_OF_A_SORT):
            add_loose_plate(structure, holes=0)
    if per_assembly <= _USUAL_PIECES:
        return
    for beam in _some_beams(structure):
        # That is one more than it needs, since two fittings may turn out to be one piece.
        add_more_fittings(structure, beam, per_assembly)


def _some_beams(structure: Structure) -> list[DraftPart]:
    beams = [part for part in structure.parts if part.role == "BEAM"]
    return structure.rng.sample(beams, min(len(beams), _BUSY_BEAMS))
