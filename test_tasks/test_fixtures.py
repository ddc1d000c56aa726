"""Job S1, whose pieces are the verifier's fixtures, is as it was detailed, and its oracles solve it."""

from collections import Counter
from dataclasses import replace

import pytest

from steelenv.families.modelling.folders import FIXTURES
from steelenv.families.modelling.prompts import prompt
from steelenv.families.modelling.trials import run_oracle
from steelenv.nc1.writer import format_nc1
from steelenv.oracle.source import oracle_source
from steelenv.steel.section import Kind
from steelenv.steel.tiers import L1
from test_tasks.fixture_pieces import PIECES
from test_tasks.fixtures import fixture_tasks
from test_tasks.playing import prompt_of


@pytest.mark.quick
def test_the_packaged_files_are_what_the_writer_makes_of_their_pieces():
    written = {f"{mark}.nc1": format_nc1(piece) for mark, piece in PIECES.items()}
    assert {path.name: path.read_text() for path in FIXTURES.iterdir()} == written
    assert {task.pieces[0].mark: task.pieces[0] for task in fixture_tasks()} == PIECES


@pytest.mark.parametrize("task", fixture_tasks(), ids=lambda task: task.id)
def test_fixture(task, snapshot):
    verdict = run_oracle(task)

    assert verdict.solved
    assert prompt_of(task) == snapshot(name="prompt")
    # Two decimals, since the last digits differ between machines.
    rows = [f"{name} {check.measured:.2f} of {check.limit:g}" for name, check in verdict.checks.items()]
    assert "\n".join([str(verdict), *rows, ""]) == snapshot(name="verdict")


@pytest.mark.quick
def test_there_are_sixty_different_pieces_with_three_of_each_kind():
    assert (
        len({(piece.section, piece.elements, piece.barrel) for piece in PIECES.values()}) == len(PIECES) >= 60
    )
    kinds = Counter(piece.kind for piece in PIECES.values())
    assert min(kinds[kind] for kind in Kind) >= 3


@pytest.mark.quick
def test_the_hard_pieces_are_there():
    def arcs(element):
        return [edge for edge in element.outline.edges if edge.radius < 0]

    brace, gusset, coped, notched, long = (PIECES[mark] for mark in ("a1", "p10", "b1", "b2", "b3"))
    assert brace.section.depth == brace.section.width
    assert len({hole.diameter for hole in brace.holes}) == 2
    assert len(gusset.elements[0].outline.edges) == 18
    assert len(arcs(coped.element("web"))) == 4
    assert [arc.is_half_circle for arc in arcs(notched.element("top flange"))] == [True] * 6
    assert long.length == 15_000
    assert all(element.holes for element in long.elements)


@pytest.mark.quick
@pytest.mark.parametrize("mark", ["p10", "p23", "b1", "h2", "r4"])
def test_oracle_source(mark, snapshot):
    assert oracle_source(PIECES[mark]) == snapshot


@pytest.mark.quick
def test_a_mark_stays_text_in_source_and_prompts():
    piece = replace(PIECES["p1"], mark="a|b\nraise SystemExit\r\x1b[2J coding: utf-7")
    plain = oracle_source(PIECES["p1"])
    assert compile(oracle_source(piece).encode(), "", "exec").co_code == compile(plain, "", "exec").co_code
    assert "| mark | a\\|b\\nraise SystemExit\\r\\x1b[2J coding: utf-7 |" in prompt([piece], L1, 32)
