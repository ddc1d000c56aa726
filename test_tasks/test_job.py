"""Job S1 and its tasks, as a whole."""

from collections import Counter
from dataclasses import replace

import pytest

from steelenv import InputError, load_tasks
from steelenv.families.modelling.prompts import prompt
from steelenv.families.modelling.tasks import OWN_JOB
from steelenv.nc1.writer import format_nc1
from steelenv.oracle.source import oracle_source
from steelenv.steel.section import Kind
from test_tasks.sampler import PIECES


def test_the_packaged_files_are_what_the_writer_makes_of_the_sampler():
    written = {f"{mark}.nc1": format_nc1(piece) for mark, piece in PIECES.items()}
    assert {path.name: path.read_text() for path in OWN_JOB.iterdir()} == written
    assert {task.pieces[0].mark: task.pieces[0] for task in load_tasks()} == PIECES


def test_the_task_list(snapshot):
    assert "".join(f"{task.id} {task.kind} {task.split}\n" for task in load_tasks()) == snapshot


def test_there_are_sixty_different_pieces_with_three_of_each_kind():
    assert len({(piece.section, piece.elements) for piece in PIECES.values()}) == len(PIECES) >= 60
    kinds = Counter(piece.kind for piece in PIECES.values())
    assert min(kinds[kind] for kind in Kind) >= 3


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


def test_filters():
    assert {task.tier for task in load_tasks(tier="L0")} == {"L0"}
    assert len(load_tasks(tier="L0")) + len(load_tasks("test", "L1", family="modelling")) == len(PIECES)
    assert load_tasks(split="train") == []
    for wrong in ({"split": "dev"}, {"tier": "l1"}, {"family": "welding"}):
        with pytest.raises(InputError, match="choose from"):
            load_tasks(**wrong)


def test_a_prompt_states_the_budget_in_force():
    assert "You have 7 tool calls" in prompt(PIECES["p1"], "L0", budget=7)


@pytest.mark.parametrize("mark", ["p10", "p23", "b1", "h2"])
def test_oracle_source(mark, snapshot):
    assert oracle_source(PIECES[mark]) == snapshot


def test_a_mark_stays_text_in_source_and_prompts():
    piece = replace(PIECES["p1"], mark="a|b\nraise SystemExit\r\x1b[2J coding: utf-7")
    plain = oracle_source(PIECES["p1"])
    assert compile(oracle_source(piece).encode(), "", "exec").co_code == compile(plain, "", "exec").co_code
    assert "| mark | a\\|b\\nraise SystemExit\\r\\x1b[2J coding: utf-7 |" in prompt(piece, "L1", 32)
