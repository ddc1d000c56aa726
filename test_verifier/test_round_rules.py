"""The rules for pipes and rods hold in any pose, and a judge that shoots rays agrees with them."""

import math
import random
from dataclasses import replace

import cadquery as cq
import pytest

from steelenv import verify, verify_pieces
from steelenv.families.modelling.prompts import prompt
from steelenv.families.modelling.table import source_from_tables
from steelenv.jobs.difficulty import count_holes_and_cuts
from steelenv.jobs.likeness import Lookalikes, are_twins, geometry_hash, has_clear_hand
from steelenv.oracle.equivalents import EQUIVALENTS
from steelenv.oracle.mutants import MUTANTS
from steelenv.oracle.recipe import ROUND_FORMS
from steelenv.steel.barrel import End
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import drilled, mirrored, mitred, slotted, turned
from steelenv.steel.tiers import L1
from test_verifier.opinion.round_cases import EDITS, outcome
from test_verifier.opinion.round_judge import posed
from test_verifier.round_pieces import PIPE_3, ROD, ROUND_PIECES, random_round_piece
from test_verifier.solids import faults, oracle_solid

STOCK = Piece.stock("x", PIPE_3, 400)
RADIUS = PIPE_3.depth / 2


def failed(solid, piece, tier="L1"):
    return set(faults(verify(posed(solid, random.Random(piece.length)), piece, tier)).split())


def drill(diameter, start, heading, length=200):
    return cq.Solid.makeCylinder(diameter / 2, length, cq.Vector(*start), cq.Vector(*heading))


@pytest.mark.parametrize("mark", ["r3", "r5"])
def test_any_pose_passes_and_the_other_hand_does_not(mark):
    piece = ROUND_PIECES[mark]
    solid = oracle_solid(piece)
    assert not failed(solid, piece)
    assert not failed(solid, turned(piece, 211))
    assert failed(solid.mirror("XY"), piece, "L3")


def test_the_turn_may_share_an_error_between_two_holes_but_not_hide_it():
    def built(arc):
        return oracle_solid(drilled(first, 300, 90 + math.degrees(arc / RADIUS), 14, through=False))

    first = drilled(STOCK, 80, 0, 18, through=False)
    key = drilled(first, 300, 90, 14, through=False)
    assert not failed(built(0.9), key)
    assert failed(built(1.1), key) == {"hole_positions"}


def test_a_hole_beside_the_axis_is_as_far_off_as_its_mouths_are():
    key, stock = drilled(STOCK, 80, 0, 18), oracle_solid(STOCK)
    assert not failed(stock.cut(drill(18, (80, -100, 0.45), (0, 1, 0))), key)
    assert failed(stock.cut(drill(18, (80, -100, 0.55), (0, 1, 0))), key) == {"hole_positions"}


def test_a_countersink_is_no_deburr():
    key = drilled(STOCK, 80, 0, 10, through=False)
    cone = cq.Solid.makeCone(5, 8, 3, cq.Vector(80, RADIUS - 2, 0), cq.Vector(0, 1, 0))
    assert failed(oracle_solid(key).cut(cone), key) >= {"hole_count", "outline_shape"}


def test_a_wire_across_a_hole_fails():
    key = drilled(STOCK, 80, 0, 18, through=False)
    assert failed(oracle_solid(key).fuse(drill(1, (68, RADIUS - 3, 0), (1, 0, 0), 24)), key)


def test_a_capped_pipe_has_a_blind_hole():
    assert failed(oracle_solid(STOCK).fuse(drill(80, (0, 0, 0), (1, 0, 0), 3)), STOCK) == {"no_blind_holes"}


def test_a_narrow_slot_that_is_left_out_of_a_rod_fails():
    rod = Piece.stock("x", ROD, 200)
    assert failed(oracle_solid(rod), slotted(rod, End.FAR, 0, 2, 20), "L3") == {"outline_shape"}


def test_a_wall_that_tapers_fails_at_its_thin_end():
    def tapered(loss):
        bore = cq.Solid.makeCone(PIPE_3.bore / 2 - loss, PIPE_3.bore / 2 + loss, 400, dir=cq.Vector(1, 0, 0))
        return drill(PIPE_3.depth, (0, 0, 0), (1, 0, 0), 400).cut(bore)

    assert not failed(tapered(0.2), STOCK)
    assert failed(tapered(0.55), STOCK) == {"thickness"}


@pytest.mark.parametrize(("sides", "passes"), [(8, False), (12, False), (24, True)])
def test_a_polygon_passes_if_it_is_within_the_limits(sides, passes):
    prism = cq.Workplane().polygon(sides, ROD.depth).extrude(200).val()
    assert (not failed(prism, Piece.stock("x", ROD, 200))) == passes


def test_a_disc_that_is_sawn_from_a_bar_has_its_axis_found():
    disc = mitred(Piece.stock("x", replace(ROD, depth=150, width=150), 12), End.FAR, 2, 30)
    assert not failed(oracle_solid(disc), disc)


@pytest.mark.parametrize(
    "solid", [cq.Workplane().box(400, 89, 89), cq.Workplane().sphere(20)], ids=["box", "ball"]
)
def test_a_solid_that_is_not_round_gets_a_verdict(solid):
    assert failed(solid.val(), STOCK) >= {"outline_shape", "volume"}
    assert failed(solid.val(), ROUND_PIECES["r5"]) == {"has_features"}


def test_a_list_pairs_round_pieces():
    pieces = [ROUND_PIECES[mark] for mark in ("r3", "r7", "r8")]
    assert verify_pieces([oracle_solid(piece) for piece in reversed(pieces)], pieces).solved


@pytest.mark.quick
def test_likeness_ignores_the_turn_and_not_the_hand():
    for mark, has_hand in (("r1", True), ("r3", True), ("r5", True), ("r2", False), ("r6", False)):
        piece = ROUND_PIECES[mark]
        same, image = turned(piece, 37), mirrored(piece)
        assert geometry_hash(same) == geometry_hash(piece)
        assert are_twins(piece, same)
        assert Lookalikes([piece]).has(same)
        assert has_clear_hand(piece) == has_hand != are_twins(piece, image)
    assert len({geometry_hash(piece) for piece in ROUND_PIECES.values()}) == len(ROUND_PIECES)
    assert count_holes_and_cuts(ROUND_PIECES["r4"]) == 6


@pytest.mark.quick
def test_every_round_form_is_a_mutants_or_an_equivalents():
    assert set(ROUND_FORMS) <= {*MUTANTS, *EQUIVALENTS}


@pytest.mark.release
@pytest.mark.parametrize("seed", range(40))
def test_the_tables_of_a_random_piece_say_enough(seed):
    rng = random.Random(seed)
    piece = random_round_piece(rng)
    exec(source_from_tables(prompt([piece], L1, 32)), names := {})
    assert verify(posed(names["result"], rng), piece, "L1").solved


@pytest.mark.parametrize(
    "seed",
    [
        seed if seed in (4, 6) else pytest.param(seed, marks=pytest.mark.release)
        for seed in range(6 * len(EDITS))
    ],
)
def test_the_judge_agrees(seed):
    name, details = outcome(seed)
    assert not name.startswith("false"), details
