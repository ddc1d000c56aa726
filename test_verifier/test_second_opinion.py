"""The verifier against a plain judge that shares none of its measuring. opinion/compare.py runs thousands."""

import ast
import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import cadquery as cq
import numpy as np
import pytest

from steelenv import lookup_shape, verify
from steelenv.oracle.edits import each_hole
from steelenv.steel.contour import Bevel, Side
from steelenv.steel.piece import Countersink, Hole, Piece
from steelenv.steel.section import Section
from test_tasks.fixture_pieces import bevelled
from test_tasks.fixtures import fixture_tasks
from test_verifier.opinion import compare
from test_verifier.opinion.cases import Case, cases, digest, distinct_pieces
from test_verifier.opinion.edits import EDITS, twisted
from test_verifier.opinion.figures import SOLVED, TOO_CLOSE, UNSOLVED
from test_verifier.opinion.journal import Journal
from test_verifier.opinion.judge import judge
from test_verifier.opinion.key import root_fillets, rounded_corners
from test_verifier.opinion.mesh import SAG, Mesh, triangles_of
from test_verifier.opinion.tally import outcome, summary
from test_verifier.parts import bore, box
from test_verifier.solids import oracle_solid

COUNT = 31
ON_A_LIMIT = {"angle-00b6a82a.slanted-hole.7"}


@cache
def sample():
    return cases(COUNT, distinct_pieces(), in_turn=5)


@pytest.mark.slow
@pytest.mark.parametrize("index", range(COUNT))
def test_the_verifier_agrees_with_the_judge(index):
    case = sample()[index]
    solid = case.build()
    opinion, verdict = judge(solid, case.piece, case.tier), verify(case.posed(solid), case.piece, case.tier)
    wanted = SOLVED if verdict.solved else UNSOLVED
    if case.id in ON_A_LIMIT:
        wanted = TOO_CLOSE
    assert opinion.answer == wanted, f"{case.id}: {opinion.reason}; {verdict}"


# Edits that long runs found near a limit, and the checks that they fail.
FOUND = {
    (): (
        "plate-0b86eda6.bridge.1554",
        "angle-116ea0de.plug.2561",
        "tube-04f5c067.bridge.2808",
        "tube-c1734291.slit.4798",
        "tube-04f5c067.stepped-hole.2813",
        "tube-805e18a1.slit.8978",
        "beam-c11a8c35.twist.18",
    ),
    ("thickness",): (
        "plate-0db62df7.stepped-hole.1922",
        "plate-1313f0e3.slit.2642",
        "angle-01ddd96a.taper.137",
        "angle-10a4316b.taper.2315",
        "angle-0a99f705.pocket.1287",
        "angle-150501eb.bridge.3105",
        "angle-1b426ff6.slit.4193",
        "beam-0fc80501.boss.3114",
        "tee-0788eede.pocket.1694",
        "beam-0cd41664.sliver.2479",
        "beam-1295ad8c.sliver.3799",
        "beam-1353bafb.slit.4105",
        "tee-9084f351.slit.3874",
        "angle-36d3ae87.taper.7573",
        "beam-41f68823.slit.12553",
    ),
    ("outline_shape",): (
        "plate-1e883731.stepped-hole.4331",
        "beam-255f837a.twist.7739",
        "tube-8aee37d0.taper.14239",
    ),
    ("hole_diameters",): ("plate-1f2da822.stepped-hole.4507", "angle-1f2de982.stepped-hole.4738"),
}


@pytest.mark.slow
def test_each_disagreement_keeps_the_verdict_that_the_docs_explain():
    fixtures = [task.pieces[0] for task in fixture_tasks()]
    pieces = {digest(piece): piece for piece in (*distinct_pieces(), *fixtures)}
    for fails, name in ((fails, name) for fails, names in FOUND.items() for name in names):
        piece, kind, seed = name.partition("-")[2].split(".")
        case = Case("generated", pieces[piece], kind, int(seed))
        verdict = verify(case.posed(case.build()), case.piece, case.tier)
        assert verdict.gate is None, name
        assert verdict.failed == set(fails), name


def test_the_sample_has_every_edit_and_both_tiers():
    assert {case.kind for case in sample()} == set(EDITS)
    assert {case.tier for case in sample()} == {"L1", "L3"}


def plate(*centres):
    stock = Piece.stock("p1", Section.plate("PL10", 100, 10), 200)
    return stock.edit("plate", holes=tuple(Hole(x, y, 20) for x, y in centres))


PLATE = plate((50, 30), (150, 60))
BEAM = Piece.stock("B1", lookup_shape("IPE200"), 400)
SUNK = each_hole(PLATE, lambda _, hole: replace(hole, countersinks=(Countersink(Side.HIGH, 24, 90),)))
MITRED = PLATE.edit("plate", outline=bevelled(PLATE.elements[0].outline, (200, 0), Bevel(Side.HIGH, 30, 10)))
TUBE = Piece.stock("h1", lookup_shape("HSS4X4X1/4"), 400)
SLIT = box(90, 99, 0, 90, -0.2, 0.2).rotate((0, 0, 0), (1, 0, 0), 45).translate((0, 0, 50.8))


def cut(tool):
    return lambda solid: solid.cut(tool)


def add(*tools):
    return lambda solid: solid.fuse(*tools)


def counterbore(diameter, depth):
    return cut(bore(diameter, (50, 30, 10), (0, 0, -1), depth))


def instead(piece):
    return lambda _: oracle_solid(piece)


# Each is a piece, a tier, an edit, and the rule that it breaks, if any.
KNOWN = {
    "untouched": (PLATE, "L1", lambda solid: solid, None),
    "shallow pocket": (PLATE, "L3", cut(box(90, 91, 50, 51, 9.6, 10)), None),
    "deep pocket": (PLATE, "L3", cut(box(90, 91, 50, 51, 9.4, 10)), "thickness"),
    "pockets back to back": (
        PLATE,
        "L3",
        cut(box(90, 99, 50, 59, 9.7, 10) + box(98, 105, 58, 65, 0, 0.3)),
        "thickness",
    ),
    "nick on a drawing": (PLATE, "L3", cut(box(90, 95, 0, 1.3, 0, 10)), None),
    "nick on a table": (PLATE, "L1", cut(box(90, 95, 0, 1.3, 0, 10)), "thickness"),
    "hair on an end": (PLATE, "L1", add(box(200, 200.7, 50, 50.1, 2, 2.1)), "overall size"),
    "round pocket in an edge": (PLATE, "L3", cut(bore(4, (90, 0, 5), (0, 1, 0), 1)), "blind holes"),
    "cavity": (PLATE, "L3", cut(box(90, 90.1, 50, 50.1, 5, 5.1)), "sealed cavities"),
    "speck": (PLATE, "L3", add(box(900, 900.1, 0, 0.1, 0, 0.1)), "solids, other than one"),
    "skimmed all over": (PLATE, "L3", cut(box(0, 200, 0, 100, 9.6, 10)), "volume, %"),
    "deburr": (PLATE, "L1", counterbore(20.8, 0.4), None),
    "counterbore": (PLATE, "L1", counterbore(21.2, 3), "hole's wall"),
    "large flare": (
        PLATE,
        "L1",
        cut(cq.Solid.makeCone(11.4, 10, 0.55, (50, 30, 10), (0, 0, -1))),
        "hole's wall",
    ),
    "reamed": (PLATE, "L1", counterbore(20.3, 10), "hole's diameter"),
    "flat in a hole": (PLATE, "L3", add(box(45, 55, 19, 20.8, 0, 10)), "hole's wall"),
    "membrane": (PLATE, "L3", add(box(35, 65, 15, 45, 9.98, 10)), "holes missing or extra"),
    "moved hole": (PLATE, "L1", instead(plate((50, 30.7), (150, 60))), "hole's position"),
    "right the other way round": (
        plate((50, 50), (149, 50)),
        "L1",
        instead(plate((51, 50), (150, 50))),
        None,
    ),
    "root fillets": (BEAM, "L1", add(*root_fillets(BEAM, 12)), None),
    "rounded toes": (BEAM, "L1", lambda solid: solid.cut(*rounded_corners(BEAM)), None),
    "fat root fillets": (BEAM, "L1", add(box(0, 400, 0, 8, 8, 14)), "surfaces"),
    "pocket over the web": (BEAM, "L3", cut(box(90, 95, -2, 2, 199.2, 200)), "thickness"),
    "mitre": (MITRED, "L1", lambda solid: solid, None),
    "mitre left square": (MITRED, "L1", instead(PLATE), "surfaces"),
    "countersink left out": (SUNK, "L3", instead(PLATE), "steel in a countersink"),
    "slit tube": (TUBE, "L3", cut(SLIT), "places where the tube is open"),
    "rebate along a toe": (BEAM, "L1", cut(box(90, 120, 48.9, 50, 199.2, 200)), "thickness"),
}


@pytest.mark.parametrize("name", KNOWN)
def test_the_judge_on_a_known_edit(name):
    piece, tier, edit, broken = KNOWN[name]
    opinion = judge(edit(oracle_solid(piece)), piece, tier)
    assert opinion.answer == (UNSOLVED if broken else SOLVED), opinion.reason
    assert broken in (None, opinion.reason.rule)


def test_a_twisted_plate_is_laid_on_whichever_stretch_suits_it():
    """Laid on its longer stretch, the recess in the shorter one would be 1.2 mm from the key."""
    holes = tuple(Hole(x, 80, 8, countersinks=(Countersink(Side.HIGH, 12, 90),)) for x in (100, 900))
    piece = Piece.stock("p1", Section.plate("PL20", 160, 20), 1000).edit("plate", holes=holes)
    solid = twisted(oracle_solid(piece).cut(box(0, 8, 152, 160, 0, 0.3)), 120, 160, (0, -0.65))
    assert judge(solid, piece, "L1").answer == SOLVED
    assert verify(solid, piece, "L1").solved
    assert not verify(twisted(oracle_solid(piece), 120, 160, (0, -0.8)), piece, "L1").solved


def test_the_surface_under_a_countersink_may_move_with_a_twist():
    sink = Countersink(Side.HIGH, 12, 90, depth=3.3)
    holes = tuple(Hole(x, 145, 8, countersinks=(sink,)) for x in (100, 1100))
    piece = Piece.stock("p1", Section.plate("PL20", 160, 20), 1200).edit("plate", holes=holes)
    assert verify(twisted(oracle_solid(piece), 370, 430, (0, 0.52)), piece, "L3").solved


def test_a_nick_within_the_wall_of_a_large_hole_is_no_patch():
    piece = Piece.stock("p1", Section.plate("PL20", 400, 20), 400).edit("plate", holes=(Hole(200, 200, 300),))
    nick = cq.Workplane("YZ", origin=(340, 0, 0)).polyline([(200, 0), (226, 0), (200, 0.68)]).close()
    assert verify(oracle_solid(piece).cut(nick.extrude(10).val()), piece, "L1").solved


def test_the_judge_does_not_guess_on_a_limit():
    assert judge(oracle_solid(PLATE).cut(box(90, 95, 50, 55, 9.5, 10)), PLATE, "L3").answer == TOO_CLOSE


def test_a_mesh_gives_the_kernels_distances():
    solid = oracle_solid(PLATE)
    points = np.random.default_rng(0).uniform((30, -5, -3), (70, 50, 13), (60, 3))
    gaps = [solid.Shells()[0].distance(cq.Vertex.makeVertex(*point)) for point in points]
    signs = [-1 if solid.isInside(tuple(point)) else 1 for point in points]
    assert Mesh(triangles_of(solid)).outside(points) == pytest.approx(np.multiply(gaps, signs), abs=2 * SAG)


def test_the_judge_imports_nothing_of_the_verifier():
    banned = "steelenv.verifier", "steelenv.steel.plan", "shapely"
    script = "import sys, test_verifier.opinion.judge, test_verifier.opinion.edits; print(*sys.modules)"
    here = Path(__file__).parent
    names = subprocess.check_output([sys.executable, "-c", script], cwd=here.parent, text=True).split()
    # These two set a judge beside the verifier, and judge nothing themselves.
    comparers = {Path(compare.__file__), here / "opinion" / "round_cases.py"}
    for path in set(here.glob("opinion/*.py")) - comparers:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names += [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
    assert "test_verifier.opinion.mesh" in names
    assert [name for name in names if name.startswith((*banned, "steelenv.verify"))] == []


@pytest.fixture
def steps(monkeypatch):
    """Stands in for the kernel, which is not safe to fork once it has threads. Seeds 1 to 3 go wrong."""

    def perform(case, stage, folder):
        with (folder / "steps").open("a") as log:
            print(case.seed, stage, file=log)
        if (case.seed, stage) == (1, "build"):
            os._exit(11)
        if (case.seed, stage) == (2, "judge"):
            time.sleep(600)
        return {"answer": UNSOLVED, "solved": case.seed == 3, "reason": f"what {stage} said"}

    monkeypatch.setattr(compare, "perform", perform)
    monkeypatch.setattr(compare, "use_one_thread", lambda: None)
    return [Case("generated", PLATE, "pocket", seed) for seed in range(4)]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_crash_and_a_hang_are_counted(steps, tmp_path):
    journal = compare.run(steps, tmp_path, timeout_seconds=3)
    assert [outcome(journal, case) for case in steps] == [
        "both reject",
        "not built",
        "not judged",
        "false accept",
    ]
    assert all(
        said in summary(journal, steps) for said in (steps[3].id, "what judge said", "what verify said")
    )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_run_repeats_only_what_was_lost_or_is_stale(steps, tmp_path):
    chosen, log = [steps[0], steps[3]], tmp_path / "solids" / "steps"
    journal = compare.run(chosen, tmp_path)
    first_verdict_stale = journal.path.read_text().replace(journal.digests["verify"], "older", 1)
    journal.path.write_text(first_verdict_stale[:-20])
    log.unlink()
    compare.run(chosen, tmp_path)
    assert log.read_text().splitlines() == ["0 verify", "3 verify"]
    assert not any(map(Journal(tmp_path).to_do, chosen))
