"""Generated jobs, checked from their finished pieces and poses alone."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

from steelenv import verify
from steelenv.jobs.generator.alterations import free_stretches, opposite, redrilled, stretched
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.likeness import are_twins, geometry_hash, has_clear_hand, landmarks, signatures
from steelenv.nc1.writer import format_nc1
from steelenv.steel.assembly import Assembly
from steelenv.steel.section import Kind
from test_tasks.frame_faults import bolted_holes, broken_rules, clashes_and_gaps, joined_to_first
from test_verifier.solids import oracle_solid

job = cache(lambda seed: generate(seed, bays=6, hollow=seed % 3 == 0))
seeds = pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.release) for seed in range(6, 24))]
)


@seeds
def test_holes_keep_the_pitch_gauge_and_edge_rules(seed):
    assert [(piece.mark, fault) for piece in job(seed).pieces for fault in broken_rules(piece)] == []


@seeds
def test_every_bolt_goes_through_a_hole_in_each_of_its_pieces(seed):
    frame = job(seed)
    assert [frame.placed[index].piece.mark for index, holes in bolted_holes(frame) if not holes] == []


@seeds
def test_every_piece_is_joined_to_the_frame(seed):
    frame = job(seed)
    assert len(joined_to_first(frame)) == len(frame.placed)


@seeds
def test_pieces_survive_their_nc1_files_and_add_up(seed, read):
    frame = job(seed)
    assert [read(format_nc1(piece)) for piece in frame.pieces] == list(frame.pieces)
    wanted = {piece.mark: piece.quantity for piece in frame.pieces}
    shipped = Counter()
    for assembly in frame.assemblies:
        shipped.update({piece.mark: assembly.quantity * assembly.count(piece) for piece in assembly.pieces})
    assert Counter(placed.piece.mark for placed in frame.placed) == shipped == wanted
    assert len(wanted) == len(frame.pieces)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3, 6, 16])
def test_pieces_touch_where_they_are_joined_and_never_run_into_each_other(seed):
    assert list(clashes_and_gaps(generate(seed, bays=3, hollow=seed % 2 == 0))) == []


def test_a_bigger_job_has_more_pieces():
    small, large = (len(generate(5, bays).placed) for bays in (4, 40))
    assert math.isclose(large / small, 8, rel_tol=0.4)


@pytest.mark.parametrize("seed", [0, 1])
def test_pieces_of_two_marks_are_never_one_piece(seed):
    """The verifier judges the pairs that their sizes do not tell apart."""
    alike = defaultdict(list)
    for piece in job(seed).pieces:
        alike[piece.section, round(piece.length, 1), len(piece.holes), piece.bends].append(piece)
    pairs = [pair for pieces in alike.values() for pair in combinations(pieces, 2)]
    assert pairs
    assert not any(verify(oracle_solid(one), other, "L1").solved for one, other in pairs)


def test_opposite_hands_get_two_marks():
    def hand(piece):
        return min(signature for _, signature in signatures(piece.section.name, landmarks(piece)))

    pieces = job(1).pieces
    twins = [
        p
        for p in pieces
        if has_clear_hand(p) and hand(opposite(Assembly("", "", p)).main) in map(hand, pieces)
    ]
    assert len(twins) >= 2


def test_geometry_ignores_mark_pose_and_length_but_not_hand_or_holes():
    beam = next(a for a in job(1).assemblies if a.role == "BEAM" and has_clear_hand(a.main) and a.main.holes)
    low, high = max(free_stretches(beam), key=lambda gap: gap[1] - gap[0])
    longer = stretched(beam, (low + high) / 2, 300).main
    assert geometry_hash(replace(longer, mark="other")) == geometry_hash(beam.main)
    assert geometry_hash(redrilled(beam, beam.main.holes[0].diameter, 30).main) != geometry_hash(beam.main)
    clips = [p for p in job(1).pieces if p.kind is Kind.ANGLE and p.length < 900]
    same = [geometry_hash(opposite(Assembly("", "", p)).main) == geometry_hash(p) for p in clips]
    assert same == [not has_clear_hand(p) for p in clips]
    assert set(same) == {True, False}


def test_a_seed_and_its_negative_give_two_buildings():
    assert generate(5, 1).grid != generate(-5, 1).grid


def test_twins_differ_by_less_than_a_drawing_shows():
    beam = next(a for a in job(1).assemblies if a.role == "BEAM")
    station = sum(max(free_stretches(beam), key=lambda gap: gap[1] - gap[0])) / 2
    assert are_twins(beam.main, stretched(beam, station, 0.5).main)
    assert not are_twins(beam.main, stretched(beam, station, 3.2).main)
