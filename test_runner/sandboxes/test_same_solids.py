"""The short cuts that builds and rewards take change no solid and no verdict."""

import psutil
import pytest

from steelenv import Episode, grade_batch, load_tasks
from steelenv.api import family_named
from steelenv.cad import builds, pieces
from test_runner.sandboxes.scripts import PLATE

EMPTY_SOLID = """
from OCP.BRep import BRep_Builder
from OCP.TopoDS import TopoDS_Solid
shape = TopoDS_Solid()
BRep_Builder().MakeSolid(shape)
empty = cq.Solid(shape)
"""
"""The grader stops this at a gate, but an inspection refuses it, since it has no size to report."""


@pytest.mark.parametrize(
    ("tier", "then"),
    [("L0", "result = empty"), ("L5", "result[0] = empty"), ("L5", "result.append(empty)")],
)
def test_a_build_that_an_episode_refuses_earns_nothing_in_a_batch(sandbox, tier, then):
    task = min(load_tasks(tier=tier)[:3], key=lambda task: len(task.key))
    code = f"{family_named(task.family).oracle_answer(task, sandbox)}{EMPTY_SOLID}{then}"
    with Episode(task) as episode:
        assert "cannot be inspected" in episode.call("run_cadquery", code=code).text
    (verdict,) = grade_batch([(task, code)])
    assert verdict.reward == episode.verdict.reward == 0
    assert verdict.gates == episode.verdict.gates


def test_named_planes_are_cadquerys_own(sandbox):
    """The script reaches the method that was replaced through the globals of its replacement."""
    code = """
own = cq.Plane.named.__func__.__globals__["cadquerys_named"]

def outcome(named, *arguments):
    try:
        plane = named(*arguments)
    except Exception as error:
        return repr(error)
    vectors = (plane.origin, plane.xDir, plane.yDir, plane.zDir)
    matrices = (plane.fG, plane.rG)
    return repr([each.toTuple() for each in vectors] + [each.transposed_list() for each in matrices])

names = "XY YZ ZX XZ YX ZY front back left right top bottom".split()
assert all(repr(name) in outcome(own, "?") for name in names)
origins = [(), ((1, -2.5, 3),), (cq.Vector(0, 0, 9),), ((1, 2),), ("here",), ((0, 0, 0), "extra")]
for name in [*names, "xy", None, []]:
    for origin in origins:
        assert outcome(cq.Plane.named, name, *origin) == outcome(own, name, *origin), (name, origin)
print("compared")
"""
    assert builds.build_solids(sandbox, f"{code}{PLATE}".encode()).output == "compared\n"


def test_a_script_can_import_all_of_vtk(sandbox):
    code = f"import vtk; print(vtk.vtkCubeSource().GetXLength())\n{PLATE}"
    assert builds.build_solids(sandbox, code.encode()).output == "1.0\n"


def test_a_warm_up_leaves_its_server_no_thread_that_a_fork_would_lose(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    for program in (builds.PROGRAM, pieces.PROGRAM):
        assert psutil.Process(sandbox._servers[program].process.pid).num_threads() == 1
