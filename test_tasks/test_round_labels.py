"""A failed pipe or rod gets the mode of its fault, and a picture."""

import cadquery as cq
import pytest

from steelenv.families.modelling.failures.labels import label_list, label_piece
from steelenv.families.modelling.failures.overlays import key_picture, overlay
from steelenv.families.modelling.failures.round_overlays import RoundSections
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.steel.barrel import End
from steelenv.steel.round_work import mitred
from steelenv.steel.tiers import L1, L3
from steelenv.verifier.solid.kernel_mesh import triangulate
from test_tasks.fixture_pieces import PIECES
from test_tasks.fixtures import fixture_tasks
from test_tasks.planted import MODES, RECIPES, plant
from test_verifier.round_pieces import ROUND_PIECES
from test_verifier.solids import oracle_solid

TASKS = {task.pieces[0].mark: task for task in fixture_tasks() if task.pieces[0].barrel}


def require_own_mode(case):
    found = case.label(is_turned=True)
    assert found.mode == case.modes[0] or case.is_same_solid(found), f"{case.task.id}: {found}"


@pytest.mark.parametrize(
    ("mark", "name"), [("r3", "skew_cut_misread"), ("r5", "cope_too_long"), ("r6", "no_holes")]
)
def test_a_round_mutant_gets_its_own_mode(mark, name):
    require_own_mode(plant(TASKS[mark], name))


@pytest.mark.release
@pytest.mark.parametrize("name", RECIPES)
def test_every_round_mutant_gets_its_own_mode(name):
    for task in TASKS.values():
        if case := plant(task, name):
            require_own_mode(case)


def test_a_solid_of_another_shape_gets_no_mode_unless_it_is_on_the_sheet():
    tube = oracle_solid(PIECES["h5"])
    assert (
        label_piece(tube, PIECES["r7"], L3, ShownPieces()).evidence
        == "it does not have the section of a pipe"
    )
    shown = ShownPieces(current=(PIECES["h5"], PIECES["r7"]))
    assert label_piece(tube, PIECES["r7"], L3, shown).mode == "F1"
    assert label_piece(oracle_solid(PIECES["r7"]), PIECES["h5"], L3, shown).mode == "F1"


def test_a_list_pairs_round_solids_with_their_pieces():
    solids = [
        oracle_solid(PIECES["p1"]),
        plant(TASKS["r3"], "length_misread").solid(),
        oracle_solid(PIECES["r8"]),
    ]
    pieces = [PIECES["r8"], PIECES["p1"], PIECES["r3"]]
    found = label_list(cq.Compound.makeCompound(solids), pieces, L1, ShownPieces())
    assert {mark: label.mode for mark, label in found.pieces.items()} == {"r3": MODES["length_misread"]}


def test_a_fault_on_the_side_of_a_slot_is_cut_where_there_is_steel():
    piece = ROUND_PIECES["r4"]
    square = oracle_solid(mitred(piece, End.FAR, 0, 0))
    sections = RoundSections.of(piece, [triangulate(square.wrapped, piece.length, square.Volume())])
    _, view, _ = sections.through((500, -55.6, 5.9), reach=50)
    assert view.built.bounds[2] == pytest.approx(500)


def test_an_overlay_cuts_through_the_fault_and_names_it():
    picture = overlay(
        plant(TASKS["r5"], "hole_diameter_misread").solid(), ROUND_PIECES["r5"], L1.limits
    ).decode()
    assert "hole_diameters: rod, hole near x=30" in picture
    assert "up at 0 degrees" in picture
    assert "Section at x=30" in picture
    assert b"up at 60 degrees" in key_picture(ROUND_PIECES["r5"])
