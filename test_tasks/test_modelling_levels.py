"""The modelling family's fresh tasks, at each level of each tier."""

import json
import os
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from functools import cache, partial

import pypdfium2 as pdfium
import pytest

import steelenv
from steelenv.contract.discovery import family_named
from steelenv.contract.task_folders import read_header, read_task, write_task
from steelenv.families.modelling import level_briefs
from steelenv.families.modelling.flaws import flawed_list, flawed_piece
from steelenv.families.modelling.fresh import is_fresh
from steelenv.families.modelling.level_jobs import level_job, sizes_near
from steelenv.jobs.difficulty import count_holes_and_cuts, is_hard
from steelenv.jobs.likeness import Lookalikes, has_clear_hand
from steelenv.jobs.seeded import hash_texts
from steelenv.nc1.writer import format_nc1
from steelenv.registry import find_task
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import L3, L5, TIERS
from test_tasks.fixture_pieces import PIECES
from test_tasks.layout import layout_faults
from test_tasks.test_generator import broken_rules
from test_verifier.solids import oracle_solid

SEED = 0x5EED_0123_4567_89AB_CDEF_FEDC_BA98_7654
USUAL_LEVELS = {("L0", 1), ("L1", 5), ("L3", 1), ("L4", 7), ("L5", 3), ("H1", 2), ("H3", 1), ("H4", 1)}
"""The default run takes these, and the release run every level."""


def family():
    return family_named("modelling")


@cache
def made(tier, level, seed=SEED):
    return family().make_task(TIERS[tier], level, seed)


def every_level(usual=()):
    cases = [(name, level) for name, tier in TIERS.items() for level in tier.levels]
    marked = [pytest.param(*case, marks=[] if case in usual else [pytest.mark.release]) for case in cases]
    return pytest.mark.parametrize(("tier", "level"), marked)


def play(task, script):
    episode = steelenv.Episode(task)
    for name, arguments in script(episode.prompt):
        episode.call(name, **arguments)
    episode.call("submit")
    return episode.verdict


def with_files(task, **files):
    return replace(task, **{f"make_{name}": partial(dict, each) for name, each in files.items()})


class ScriptedLuck(random.Random):
    """It spoils only the unit of one number."""

    def __init__(self, unit):
        super().__init__(0)
        self.unit, self.draws = unit, 0

    def random(self):
        self.draws += 1
        return 0.0 if self.draws == self.unit + 1 else 0.999

    def randrange(self, count):
        return count - 1


@every_level(USUAL_LEVELS)
def test_a_level_is_of_its_size_fresh_tidy_and_fair(tier, level):
    task, record = made(tier, level), TIERS[tier]
    assert task.size in sizes_near(record.size_at(level))
    assert all(is_fresh(piece) for piece in task.pieces)
    assert [fault for piece in task.pieces for fault in broken_rules(piece)] == []
    assert is_hard(task.pieces[0]) or not record.needs_hard_piece
    assert has_clear_hand(task.pieces[0]) or tier != "H3"
    assert ("drawing.pdf" in task.given) == record.is_drawn
    for drawing in task.given.values():
        with pdfium.PdfDocument(drawing) as pages:
            page_count = len(pages)
        assert [fault for page in range(page_count) for fault in layout_faults(drawing, page)] == []
    assert family().fairness_faults(task, shared_sandbox("full")) == []
    assert 2 * family().least_budget(task) <= family().budget(task)


@every_level()
def test_the_oracle_solves_a_level_through_its_tools(tier, level):
    task = made(tier, level)
    assert play(task, family().oracle(task, shared_sandbox("full"))).solved


@pytest.mark.parametrize("tier", ["L0", "L1", "L3"])
def test_the_first_level_is_one_box(tier):
    task = steelenv.make_task(tier, 1, seed=7, read_back=True)
    (piece,) = task.pieces
    sizes = piece.length, piece.section.width, piece.section.depth
    code = f"import cadquery as cq\nresult = cq.Workplane().box{sizes}"
    assert task.size == 0
    assert play(task, lambda _: [("run_cadquery", {"code": code})]).solved


def test_a_bare_plate_is_like_a_frozen_one_only_if_all_its_sizes_are():
    frozen = next(task.pieces[0] for task in steelenv.load_tasks(tier="L0") if task.size == 0)

    def longer(inches):
        return Piece.stock("p1", frozen.section, frozen.length + 25.4 * inches)

    assert not any(is_fresh(longer(inches)) for inches in (0, 1 / 16, 1 / 8))
    assert is_fresh(longer(1 / 4))
    assert not steelenv.verify(oracle_solid(longer(1 / 4)), frozen).solved


def test_a_piece_that_is_not_fresh_is_passed_over(monkeypatch):
    (first,) = made("L0", 1).pieces
    monkeypatch.setattr(level_briefs, "is_fresh", lambda piece: piece != first)
    assert family().make_task(TIERS["L0"], 1, SEED).pieces != (first,)


def test_lookalikes_are_the_same_from_the_cache():
    known = Lookalikes.from_bytes(Lookalikes([PIECES["b5"], PIECES["c1"]]).to_bytes())
    assert known.has(PIECES["b5"])
    assert known.has(PIECES["c1"])
    assert not known.has(Piece.stock("w1", PIECES["b5"].section, PIECES["b5"].length))


def test_a_task_follows_from_its_seed_and_does_not_hold_it():
    task, again = made("L3", 1), family().make_task(L3, 1, SEED)
    assert (again, again.key, again.given, again.notes) == (task, task.key, task.given, task.notes)
    assert made("L3", 1, SEED + 1).key != task.key
    with pdfium.PdfDocument(task.given["drawing.pdf"]) as pages:
        printed = pages[0].get_textpage().get_text_range()
    held = pickle.dumps(task) + printed.encode() + family().prompt(task, 32).encode()
    spellings = (str(SEED).encode(), f"{SEED:x}".encode(), SEED.to_bytes(16, "little"))
    assert not any(spelling in held for spelling in spellings)


def test_a_seed_gives_the_same_tasks_in_every_release_of_a_version(snapshot):
    rows = [f"version {family().version}\n"]
    for tier, level in sorted(USUAL_LEVELS):
        task = made(tier, level)
        digest = hash_texts([family().prompt(task, 32), *(text.decode() for text in task.key.values())])
        rows.append(f"{tier} {level} {task.size} {task.pieces[0].section.name} {digest}\n")
    assert "".join(rows) == snapshot


@pytest.mark.release
def test_a_task_is_the_same_whatever_the_order_of_sets():
    code = (
        "import hashlib; from steelenv.contract.discovery import family_named\n"
        "family = family_named('modelling')\n"
        "for tier, level in (('L6', 4), ('H3', 6), ('L4', 8)):\n"
        "    task = family.make_task(family.tier_named(tier), level, 1)\n"
        "    print(hashlib.sha256(repr([task.key, task.given, task.notes]).encode()).hexdigest())"
    )
    one, other = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": order})
        for order in "12"
    )
    assert one == other


@pytest.mark.release
def test_a_level_has_many_kinds_sections_and_shops():
    tasks = [made("L3", 5, seed) for seed in range(24)]
    shops = set()
    for task in tasks:
        with pdfium.PdfDocument(task.given["drawing.pdf"]) as pages:
            printed = pages[0].get_textpage().get_text_range()
        shops |= {shop for shop in ("HARBOR", "PRAIRIE", "SUMMIT", "DELTA") if shop in printed}
    assert shops == {"HARBOR", "PRAIRIE", "SUMMIT"}
    assert len({task.kind for task in tasks}) >= 4
    assert len({task.pieces[0].section for task in tasks}) >= 16


@pytest.mark.release
@pytest.mark.parametrize("tier", [L3, L5], ids=["holes", "fittings"])
def test_added_work_keeps_the_rules_of_pitch_and_edge(tier):
    for size in tier.sizes:
        pieces = level_job(tier, size, random.Random(size)).frame.pieces
        assert [(piece.mark, fault) for piece in pieces for fault in broken_rules(piece)] == []


def test_a_saved_task_is_read_back_from_its_own_files(tmp_path):
    task = made("H3", 1)
    write_task(task, b"", tmp_path)
    saved = read_task(tmp_path, read_header(tmp_path))
    assert saved.notes.keys() == {"legend.json", "shown.json"}
    assert family().fairness_faults(saved, shared_sandbox("full")) == []
    assert (saved.size, family().budget(saved)) == (task.size, family().budget(task))


def test_a_key_that_its_drawing_does_not_show_is_a_fault():
    task = made("L3", 1)
    (piece,) = task.pieces
    longer = Piece.stock(piece.mark, piece.section, piece.length + 6.35)
    unfair = with_files(task, key={"key-1.nc1": format_nc1(longer).encode()})
    (fault,) = family().fairness_faults(unfair, shared_sandbox("full"))
    assert fault.startswith(f"{piece.mark}, as its sheet gives it")


def test_a_frozen_task_is_read_back_and_a_task_with_no_legend_is_refused():
    sandbox, task = shared_sandbox("full"), made("L3", 1)
    assert family().fairness_faults(steelenv.load_tasks(tier="L3")[0], sandbox) == []
    with pytest.raises(steelenv.InputError, match="cannot be read back"):
        family().fairness_faults(with_files(task, notes={}), sandbox)
    newer = json.dumps(json.loads(task.notes["legend.json"]) | {"format": 99}).encode()
    with pytest.raises(steelenv.InputError, match="upgrade steelenv"):
        family().fairness_faults(with_files(task, notes={"legend.json": newer}), sandbox)


def test_only_a_levels_prompt_states_the_conventions_and_only_those_that_apply():
    bent = made("H1", 2)
    assert "flat blank" in family().prompt(bent, 32)
    assert "flat blank" in family().single_turn_prompt(bent)
    assert "flat blank" not in family().prompt(replace(bent, level=None), 32)
    coped = with_files(bent, key=find_task("S1-b5-L1").key)
    assert "radius of 1/2 inch" in family().prompt(coped, 32)
    plain = replace(made("L3", 1), level=2)
    assert family().prompt(plain, 32) == family().prompt(replace(plain, level=None), 32)


@pytest.mark.parametrize("tier", ["L0", "L1", "L3", "L4"])
def test_a_first_levels_prompt_has_a_line_that_solves_it_with_the_plates_sizes(tier):
    task, sandbox = made(tier, 1), shared_sandbox("full")
    (plate,) = task.pieces
    sizes = f"{plate.length}, {plate.section.width}, {plate.section.depth}"
    for prompt in (family().prompt(task, 32), family().single_turn_prompt(task)):
        line = prompt.splitlines()[-1].replace("<length>, <width>, <thickness>", sizes)
        answer = family().read_answer(task, sandbox, line)
        assert family().grade(task, sandbox, answer).solved
    assert "first step" not in family().prompt(made("H1", 1), 32), "its plate is bent"


def test_a_budget_grows_with_the_paper_and_the_pieces_but_only_at_a_level():
    small, large = made("L3", 1), made("H4", 3)
    assert (family().least_budget(small), family().budget(small)) == (2, 32)
    assert family().budget(large) > 2 * large.size + family().least_budget(large)
    with pytest.raises(steelenv.InputError, match="calls or more"):
        steelenv.Episode(large, budget=3)
    unlevelled = replace(large, level=None)
    assert (family().least_budget(unlevelled), family().budget(unlevelled)) == (1, 32)


def test_lists_of_two_jobs_are_two_clusters_though_they_share_a_mark():
    assert family().cluster("T0123456789ab-L5", ["w1"]) != family().cluster("Tba9876543210-L5", ["w1"])


def test_size_counts_holes_and_cuts_or_pieces():
    stock = Piece.stock("w1", PIECES["b5"].section, 3000)
    assert count_holes_and_cuts(stock) == 0
    assert steelenv.load_tasks(tier="L5")[0].size == len(steelenv.load_tasks(tier="L5")[0].pieces)
    for piece in PIECES.values():
        bare = flawed_piece(piece, 1, random.Random(0))
        assert count_holes_and_cuts(piece) >= len(piece.holes)
        assert count_holes_and_cuts(bare) == 0, piece.mark


@every_level({("L1", 3)})
def test_any_one_spoiled_unit_fails_the_task(tier, level):
    """Each unit has one draw, so the task is solved by the chance that every draw spares its unit."""
    task = made(tier, level)
    pieces, is_list = task.pieces, TIERS[tier].is_list
    sparing = ScriptedLuck(unit=-1)
    spared = flawed_list(pieces, 0.5, sparing) if is_list else [flawed_piece(pieces[0], 0.5, sparing)]
    assert (tuple(spared), sparing.draws) == (pieces, task.size)
    for unit in {0, task.size // 2, task.size - 1} & set(range(task.size)):
        if is_list:
            wanted, built = pieces[unit], flawed_list(pieces, 0.5, ScriptedLuck(unit))[unit]
        else:
            wanted, built = pieces[0], flawed_piece(pieces[0], 0.5, ScriptedLuck(unit))
        verdict = steelenv.verify(oracle_solid(built), wanted, tier)
        assert verdict.gate in (None, "has_features"), "it is a sound solid, though it may have no hole left"
        assert not verdict.solved


def test_a_cut_that_is_left_out_fails_the_outline():
    piece = PIECES["b5"]
    for element in piece.elements:
        piece = piece.edit(element.name, holes=())
    built = flawed_piece(piece, 0.5, ScriptedLuck(unit=0))
    assert count_holes_and_cuts(built) == count_holes_and_cuts(piece) - 1
    assert "outline_shape" in steelenv.verify(oracle_solid(built), piece).failed


def test_the_flawed_agent_loses_only_the_spoiled_piece_of_a_list():
    task = made("H4", 1)
    verdict = play(task, family().flawed(task, shared_sandbox("full"), 0.5, ScriptedLuck(unit=1)))
    assert [verdict.verdicts[piece.mark].solved for piece in task.pieces] == [True, False]
