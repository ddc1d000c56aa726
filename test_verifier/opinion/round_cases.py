"""Random edits of pipes and rods, most of them near a limit, for the verifier and the round judge to rule on.

Run `python -m test_verifier.opinion.round_cases FIRST COUNT` to count their agreements.
"""

import math
import random
import sys
from collections import Counter
from dataclasses import replace

from steelenv import verify
from steelenv.families.modelling.trials import build
from steelenv.oracle import round_edits as edits
from steelenv.oracle.recipe import oracle_variant
from steelenv.oracle.snippets import cut, union
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.tiers import L1, L3
from test_verifier.opinion.round_judge import judge, posed
from test_verifier.round_pieces import random_round_piece

DOUBT = 0.12
"""The judge cannot call a figure that is within this share of its limit."""
PLAY = 2.2
"""The judge tries one placement, and another may halve an error in an end or a hole's place."""


def _sizes(piece, size, rng, limits):
    if rng.random() < 0.5:
        yield oracle_variant(edits.thickened(piece, size * limits.thickness * rng.choice([-1, 1]))), ()
    yield oracle_variant(edits.with_section(piece, wider=size * limits.bbox)), ()


def _length(piece, size, rng, limits):
    yield oracle_variant(edits.stretched(piece, size * limits.bbox * rng.choice([-1, 1]))), ()


def _mitre(piece, size, rng, limits):
    change = 2 * math.degrees(size * limits.outline / piece.section.depth)
    for edited in edits.at_each_mitre(piece, lambda sawn: replace(sawn, angle=sawn.angle + change)):
        yield oracle_variant(edited), ()


def _slot(piece, size, rng, limits):
    change = size * limits.outline
    if piece.barrel.end_slots:
        yield oracle_variant(edits.each_slot(piece, lambda slot: replace(slot, root=slot.root + change))), ()


def _hole(piece, size, rng, limits):
    def moved(hole):
        return replace(hole, x=hole.x + size * limits.position)

    def widened(hole):
        return replace(hole, diameter=hole.diameter + size * limits.diameter)

    for edited in edits.at_each_station(piece, rng.choice([moved, widened])):
        yield oracle_variant(edited), ()


def _turned_hole(piece, size, rng, limits):
    change = 2 * math.degrees(size * limits.position / (piece.section.depth / 2))
    for edited in edits.at_each_station(piece, lambda hole: replace(hole, turn=hole.turn + change)):
        yield oracle_variant(edited), ()


def _patch(piece, size, rng, limits):
    depth = size * limits.thickness
    skin, way = (
        (piece.section.bore / 2, -1)
        if piece.section.bore and rng.random() < 0.5
        else (piece.section.depth / 2, 1)
    )
    for x, turn in edits.clear_spots(piece):
        if rng.random() < 0.5:
            change = cut(edits.patch(piece, x, turn, *sorted((skin - way * depth, skin + way))))
        else:
            change = union(edits.patch(piece, x, turn, *sorted((skin - way * 0.5, skin + way * depth))))
        yield oracle_variant(piece, change), [(x, turn)]


def _slit(piece, size, rng, limits):
    for x, turn in edits.clear_spots(piece):
        sketch = rng.choice([".rect(6, 0.05)", ".rect(0.05, 6)", ".rect(4, 4)", ".ellipse(4, 2)"])
        yield oracle_variant(piece, cut(edits.radial(x, turn, sketch))), [(x, turn)]


def _bore(piece, size, rng, limits):
    if piece.section.bore:
        sketch = f".circle(diameter / 2).moveTo(0, {size * limits.thickness}).circle(diameter / 2 - wall)"
        yield edits.from_other_stock(piece, sketch), [(x, 90) for x, _ in edits.clear_spots(piece)]


def _facets(piece, size, rng, limits):
    count = rng.choice([12, 16, 24, 32, 48])
    bore = f".polygon({count}, diameter - 2 * wall)" if piece.section.bore else ""
    flats = [(x, 180 / count + extra) for x, _ in edits.clear_spots(piece) for extra in (0, 90)]
    yield edits.from_other_stock(piece, f".polygon({count}, diameter){bore}"), flats


def _plug(piece, size, rng, limits):
    radius = piece.section.depth / 2
    for hole in piece.barrel.holes:
        plug = edits.radial(hole.x, hole.turn, edits.hole_sketch(replace(hole, diameter=hole.diameter + 1)))
        skin = f"{plug}.intersect({edits.core(piece, radius)}).cut({edits.core(piece, radius - 0.3 * size)})"
        yield oracle_variant(piece, union(skin)), ()


EDITS = (_sizes, _length, _mitre, _slot, _hole, _turned_hole, _patch, _slit, _bore, _facets, _plug)
_ONE_PLACEMENT_ONLY = (_mitre, _turned_hole, _facets)
"""Where these fail the judge, the verifier may rightly find a better turn or shift."""


def _is_measurable(piece):
    """Return whether every hole has a level at which the judge finds its wall whole."""
    section = piece.section
    return all(
        (hole.diameter / 2 + 2.5) ** 2 + (section.bore / 2 + 1.5) ** 2 < section.depth**2 / 4
        for hole in piece.holes
    )


def outcome(seed):
    """Return how the two rule on one random edit, and the details."""
    rng = random.Random(seed)
    edit, tier = EDITS[seed % len(EDITS)], rng.choice([L1, L3])
    size = rng.choice([rng.uniform(0.6, 0.85), rng.uniform(1.15, 1.4), rng.uniform(0.1, 3)])
    while True:
        piece = random_round_piece(rng)
        variant, spots = next(edit(piece, size, rng, tier.limits), (None, ()))
        if variant and _is_measurable(piece) and not (variant.piece and round_fault(variant.piece)):
            break
    solid = build(variant).val()
    if not solid.isValid() or len(solid.Solids()) != 1:
        return "not built", ""
    figures = judge(solid, build(oracle_variant(piece)).val(), piece, tier.limits, spots)
    verdict = verify(posed(solid, rng), piece, tier.name)
    details = f"{edit.__name__} {tier.name} {piece.section} {piece.barrel}\n{figures}\n{verdict}"
    play = PLAY if edit in _ONE_PLACEMENT_ONLY or not piece.section.bore else 1
    least = max(figure / play if name in ("ends", "holes") else figure for name, figure in figures.items())
    if least > 1 + DOUBT:
        return "false accept" if verdict.solved else "both reject", details
    if max(figures.values()) < 1 - DOUBT:
        return "both accept" if verdict.solved else "false reject", details
    return "too close to call", details


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = Counter()
    for seed in range(first, first + count):
        name, details = outcome(seed)
        tally[name] += 1
        if name.startswith("false"):
            print(seed, name, details, flush=True)
    print(dict(tally))
