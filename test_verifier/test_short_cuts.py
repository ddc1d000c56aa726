"""What the verifier does for speed must change no verdict."""

from itertools import permutations

import numpy as np
import pytest
import shapely

from steelenv import verify, verify_pieces
from steelenv.families.modelling.trials import build
from steelenv.oracle.mutants import MUTANTS
from steelenv.steel.contour import Side
from steelenv.steel.piece import Blind, Hole, Piece
from steelenv.steel.plan import coordinate_rows
from steelenv.steel.section import Section
from steelenv.verifier import grade, search
from steelenv.verifier.geometry import rounds
from steelenv.verifier.geometry.segments import MANY_SEGMENTS, SegmentSet
from steelenv.verifier.key.piece_key import key_of
from steelenv.verifier.key.symmetry import half_turns
from steelenv.verifier.results import limits_of
from steelenv.verifier.solid import analysis
from steelenv.verifier.solid.brep import read_brep
from steelenv.verifier.solid.drills import find_drills
from steelenv.verifier.solid.facets import facet
from test_tasks.fixtures import fixture_tasks
from test_verifier.parts import posed
from test_verifier.solids import faults, oracle_solid

PIECES = {task.pieces[0].mark: task.pieces[0] for task in fixture_tasks()}
SHORT_CUTS = {
    "filling plain holes": (analysis, "find_drills", lambda brep: []),
    "our own mesher": (analysis, "facet", lambda brep, drills: None),
    "checks that fail in every placement": (search, "certain_failures", lambda *_: frozenset()),
    "one of two rotations that are alike": (search, "half_turns", lambda key: []),
    "no fit for a dented wall": (rounds, "_dent_depth", lambda *_: 0),
}
SPOILT = ("blind_holes", "counterbored_hole", "extra_hole", "hole_diameter_misread", "square_cope_corners")


def solids(piece):
    """Yield a solid that is nearly right, and then those of the mutants that apply to the piece."""
    yield oracle_solid(piece).scale(1.001)
    for name in SPOILT:
        if variant := MUTANTS[name].variant(piece, "L3"):
            yield build(variant).val()


def measured(verdict):
    return {name: check.measured for name, check in verdict.checks.items()}


@pytest.mark.slow
@pytest.mark.parametrize("mark", ["p10", "p13", "p24", "a2", "b15", "c4", "h1"])
def test_a_short_cut_changes_no_value(monkeypatch, mark):
    for solid in map(posed, solids(PIECES[mark])):
        quick = verify(solid, PIECES[mark])
        for name, without in SHORT_CUTS.items():
            with monkeypatch.context() as patch:
                patch.setattr(*without)
                slow = verify(solid, PIECES[mark])
            assert faults(slow) == faults(quick), name
            assert measured(slow) == pytest.approx(measured(quick), abs=0.02), name


def test_a_half_turn_is_skipped_only_if_the_key_looks_the_same_after_it():
    plate = Piece.stock("p", Section.plate("PL10X100", 100, 10), 200)
    drilled = {
        (): 3,
        (Hole(50, 50, 20),): 1,
        (Hole(50, 30, 20),): 0,
        (Hole(50, 30, 20), Hole(150, 70, 20)): 1,
        (Hole(50, 30, 20), Hole(150, 70, 20.1)): 0,
        (Hole(100, 50, 20, travel=10, angle=30),): 1,
        (Hole(100, 50, 20, blind=Blind(Side.HIGH, 4)),): 0,
    }
    assert {holes: len(half_turns(key_of(plate.edit("plate", holes=holes)))) for holes in drilled} == drilled


@pytest.mark.slow
def test_all_but_two_of_the_flat_fixtures_are_meshed_without_the_kernel():
    def is_hard(piece):
        brep = read_brep(oracle_solid(piece).Solids()[0].wrapped)
        return facet(brep, find_drills(brep)) is None

    assert {mark for mark, piece in PIECES.items() if not piece.barrel and is_hard(piece)} == {"p27", "c4"}


@pytest.mark.slow
def test_a_list_gets_the_best_total_of_every_pairing():
    pieces = [PIECES[mark] for mark in ("p10", "p13", "a2", "b15")]
    for spoilt in zip(*map(solids, pieces), strict=False):
        rewards = [[verify(solid, piece).reward for solid in spoilt] for piece in pieces]
        best = max(
            sum(row[n] for row, n in zip(rewards, order, strict=True)) for order in permutations(range(4))
        )
        assert verify_pieces(spoilt, pieces).reward == pytest.approx(best / 4)
        for row, piece in zip(rewards, pieces, strict=True):
            for reward, solid in zip(row, spoilt, strict=True):
                *ceilings, _ = grade.grading(grade.inspect(solid), piece, limits_of("L3"))
                assert min(ceilings, default=1) >= reward


def test_the_search_tree_finds_what_measuring_every_segment_does():
    rng = np.random.default_rng(0)
    angles = np.sort(rng.uniform(0, 5, 3 * MANY_SEGMENTS))  # which leaves one long segment
    ring = (100 + 5 * np.sin(40 * angles)) * np.exp(1j * angles)
    segments = SegmentSet(np.column_stack([ring, np.roll(ring, -1)]))
    points = rng.uniform(-130, 130, (400, 2)) @ (1, 1j)
    by_measuring_all = np.sqrt(segments.squared_distances(points).min(axis=0))
    assert segments.distances(points) == pytest.approx(by_measuring_all, abs=1e-9)
    inside = shapely.contains_xy(shapely.Polygon(coordinate_rows(ring)), points.real, points.imag)
    assert (segments.encloses(points) == inside).all()
