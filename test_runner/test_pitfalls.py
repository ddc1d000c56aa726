"""Faults that others have reported against CadQuery and against CAD benchmarks, met through the real tools.

Those of the test tools are elsewhere: snapshots and totals under xdist in test_suite.py; a path as a separate
word, and a plugin with side effects, in test_project_flag.py; keys that reach a model's code in
sandboxes/; and a wheel that works only in its repository in .ci/use_wheel.py.
"""

import multiprocessing
import sys
from contextlib import closing

import cadquery as cq
import pytest

from steelenv import Episode, HarnessError
from steelenv.cad.builds import build_solids
from steelenv.oracle.source import oracle_source
from steelenv.registry import find_task
from steelenv.sandbox import client
from steelenv.sandbox.request import MB, Caps

TASK = find_task("S1-p5-L0")
STOCK = "stock = cq.Solid.makeBox(76.2, 76.2, 6.35)\n"
DRILL = "drill = cq.Solid.makeCylinder(26.99 / 2, 20, (38.1, 38.1, -5))\n"
RIGHT = f"{STOCK}{DRILL}result = stock.cut(drill)\n"


def play(code):
    with Episode(TASK) as episode:
        reply = episode.call("run_cadquery", code=code)
    return reply, episode.verdict


@pytest.mark.parametrize(
    ("code", "caps", "words"),
    [
        pytest.param(
            "cq.Workplane().circle(4e-4).extrude(2e-3, taper=-1)", Caps(), "crashed", id="tiny taper"
        ),
        pytest.param(
            "sketch = cq.Workplane().sketch().push([(48.58, -3.37)]).rect(3, 87.7).rect(3, 88.7)\n"
            "sketch.polygon([(0, 0), (1, 1), (2, 2)], mode='s').finalize().extrude(1)",
            Caps(memory=64 * MB),
            "memory",
            id="flat polygon",
        ),
        pytest.param(
            "cq.Workplane().box(9e3, 9e3, 9).faces('>Z').rarray(9, 9, 90, 90).circle(6).cutBlind(-5)",
            Caps(seconds=1),
            "seconds",
            id="endless blind cut",
        ),
    ],
)
def test_a_script_that_ruins_the_kernel_costs_one_call(episode, monkeypatch, code, caps, words):
    with monkeypatch.context() as patch:
        patch.setattr(client, "CAPS", caps)
        reply = episode.call("run_cadquery", code=code)
    assert reply.is_error, reply.text
    assert words in reply.text.lower()
    assert not episode.call("run_cadquery", code=RIGHT).is_error


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_forked_after_a_boolean_still_builds():
    assert play(RIGHT)[1].solved
    cq.Workplane().box(9, 9, 9).cut(cq.Workplane().sphere(5))
    worker = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(play(RIGHT)[1].solved * 7))
    worker.start()
    worker.join(300)
    assert worker.exitcode == 7
    assert play(RIGHT)[1].solved


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(RIGHT + "result.exportStl('a.stl', 5, 1)", id="meshed"),
        pytest.param(
            RIGHT + "result.exportStep('a.step'); result = cq.importers.importStep('a.step')", id="STEP"
        ),
        pytest.param(
            STOCK + "wall = cq.Workplane(origin=(38.1, 38.1, 0)).moveTo(13.495, 0)\n"
            "wall = wall.threePointArc((0, 13.495), (-13.495, 0)).threePointArc((0, -13.495), (13.495, 0))\n"
            "result = stock.cut(wall.close().extrude(9, clean=False).val())",
            id="two half cylinders",
        ),
        pytest.param(STOCK + DRILL + "result = stock.cut(drill.toNURBS())", id="spline wall"),
    ],
)
def test_how_a_solid_was_made_changes_neither_its_reply_nor_its_grade(code):
    reply, verdict = play(code)
    assert "Size: 76.2 x 76.2 x 6.35 mm" in reply.text
    assert "Round holes and slots: 1.\n- 1 x diameter 26.9" in reply.text
    assert verdict.solved


def test_a_copes_radius_is_no_hole():
    beam = find_task("S1-b1-L1").pieces[0]
    assert f"Round holes and slots: {len(beam.holes)}.\n" in play(oracle_source(beam))[0].text


@pytest.mark.parametrize(
    ("code", "gate", "words"),
    [
        (RIGHT + "result = cq.Solid(result.Solids()[0].wrapped.Reversed())", "valid_solid", "inside out"),
        (
            RIGHT + "result = result.fuse(stock.translate((76.2, 76.2, 0)))",
            "single_solid",
            "near x=114 y=114",
        ),
        (
            RIGHT + "result = result.cut(cq.Solid.makeBox(2, 2, 2, (9, 19, 2)))",
            "valid_solid",
            "near x=10 y=20",
        ),
        (STOCK + "result = stock.cut(cq.Solid.makeCylinder(9, 20, (9, 38.1, -5)))", None, "Built 1 solid"),
    ],
    ids=["negative volume", "joined at an edge", "cavity", "hole tangent to an edge"],
)
def test_the_build_tool_and_the_grader_share_their_gates_and_say_where(code, gate, words):
    reply, verdict = play(code)
    assert not reply.is_error
    assert verdict.gate == gate
    assert not verdict.solved
    assert (f"Gate {gate} FAILS" if gate else "valid_solid pass") in reply.text
    assert words in reply.text


def test_two_builds_of_the_kernel_get_a_diagnosis(tmp_path, monkeypatch):
    (tmp_path / "cadquery.py").write_text("raise ImportError('cannot import name TColgp_HArray1OfPnt')")
    (info := tmp_path / "cadquery_ocp_novtk-8.dist-info").mkdir()
    (info / "METADATA").write_text("Name: cadquery-ocp-novtk\nVersion: 8")
    monkeypatch.syspath_prepend(tmp_path)
    with closing(client.Sandbox()) as sandbox, pytest.raises(HarnessError, match="overwrite each other"):
        build_solids(sandbox, b"")
