"""Any two STEP assemblies through `steelenv grade`, and a user's folder as a task."""

import json
import re
import shutil

import cadquery as cq
import pytest
from cadquery.occ_impl.assembly import toCAF
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.STEPControl import STEPControl_AsIs

from steelenv import Episode, load_tasks
from test_runner.jobs.shop import contents, pdf


def hinge(angle=0):
    """Two leaves that meet only through a pin."""
    knuckle = cq.Workplane().circle(8).extrude(20).union(cq.Workplane().box(50, 4, 20, (False, True, False)))
    leaf = knuckle.cut(cq.Workplane().circle(4).extrude(20)).val()
    pin = cq.Solid.makeCylinder(4, 42)
    return [pin, leaf, leaf.rotate((0, 0, 0), (0, 0, 1), 180 - angle).translate((0, 0, 22))]


def save(path, shapes):
    path.parent.mkdir(parents=True, exist_ok=True)
    cq.Compound.makeCompound(shapes).exportStep(str(path))
    return path


@pytest.fixture
def grade(command, tmp_path):
    def grade(shapes, *flags, reference=None):
        files = save(tmp_path / "ref.step", reference or hinge()), save(tmp_path / "sub.STP", shapes)
        return command("grade", *files, *flags)

    return grade


@pytest.mark.slow
def test_a_hinge_at_another_angle_costs_nothing(grade):
    assert grade(hinge(70))[:2] == (
        0,
        "1.000, solved: 2 of 2 contacts, and 0 extra. The matching of identical pieces is proven best.\n",
    )


def test_the_json_and_the_settings(grade):
    pin, leaf, other = hinge()
    shapes = [pin, leaf, other.translate((0, 0, -1.2))]
    assert grade(shapes)[0] == 0
    status, out, _ = grade(shapes, "--touch", 1, "--penalty", 0.25, "--json")
    figures = {"expected": 2, "correct": 2, "missing": 0, "extra": 1, "proven": 1}
    assert status == 1
    assert json.loads(out)["reward"] == 0.75
    assert json.loads(out)["figures"] == figures


def test_a_submission_with_no_graph_gets_a_verdict_that_says_why(grade):
    first, *others = hinge()
    cases = {
        "do not fuse them": [first.fuse(*others)],
        "inches and millimetres are mixed up": [shape.scale(1 / 25.4) for shape in hinge()],
        "holds no solid": [cq.Face.makePlane(5, 5)],
    }
    for words, shapes in cases.items():
        status, out, _ = grade(shapes)
        assert status == 1, out
        assert out.startswith("0.000")
        assert words in out


@pytest.mark.parametrize("files", [("top.step", "whole.step"), ("whole.step", "top.step")])
def test_a_step_file_whose_parts_are_in_other_files_says_so(files, command, tmp_path):
    save(tmp_path / "whole.step", hinge())
    assembly = cq.Assembly(name="hinge")
    for name, shape in zip(("pin", "left", "right"), hinge(), strict=True):
        assembly.add(shape, name=name)
    writer = STEPCAFControl_Writer()
    writer.Transfer(toCAF(assembly, True)[1], STEPControl_AsIs, "part-")
    writer.Write(str(tmp_path / "top.step"))

    status, _, error = command("grade", *files)
    assert status == 2
    assert re.search(
        r"top\.step: .*other files for its parts, such as part-pin\.stp; export it as one", error
    )


def test_bad_input_is_named(grade, command, tmp_path):
    first = hinge()[0]
    (tmp_path / "empty.step").touch()
    save(tmp_path / "good.step", hinge())
    save(tmp_path / "none.step", [first.Faces()[0]])
    save(tmp_path / "apart.step", [first, first.translate((50, 0, 0))])
    cases = {
        ("good.step", "empty.step"): "empty.step: cannot be loaded",
        ("empty.step", "good.step"): "empty.step: it is no STEP file",
        ("none.step", "good.step"): "none.step: it holds 0 solids",
        ("apart.step", "good.step"): "apart.step: no two of its pieces are within 0.5 mm",
        ("gone.step", "good.step"): "gone.step: there is no such file",
        ("good.step", "good.step", "--penalty=-1"): "0 or more",
        ("good.step", "good.step", "--touch=nan"): "above 0",
    }
    for arguments, words in cases.items():
        status, _, err = command("grade", *arguments)
        assert status == 2, err
        assert words in err


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "kits" / "Door hinge.step", hinge())
    (tmp_path / "kits" / "manual.pdf").write_bytes(pdf("PUT THE PIN THROUGH BOTH LEAVES"))
    return tmp_path / "kits"


def test_a_folder_with_a_step_file_and_a_pdf_is_a_task(folder, evaluate):
    (task,) = load_tasks(project=folder)
    (zipped,) = load_tasks(project=shutil.make_archive(folder, "zip", folder))
    assert task.id == "kits-Door_hinge-A3"
    assert task.tier == "A3"
    assert task.family == "assembly"
    assert contents(task) == contents(zipped)
    (row,) = evaluate("oracle", [task])
    assert row["solved"]
    assert set(row["checks"]) == {"every_contact", "no_extra_contact"}
    with Episode(task) as episode:
        reply = episode.call("run_cadquery", code="import os; print(sorted(os.listdir()))")
    assert "['part1.step', 'part2.step']" in reply.text


def test_the_self_test_and_the_check_of_such_a_folder(folder, pytester, command):
    pytester.runpytest_inprocess(f"--steelenv-project={folder}").assert_outcomes(passed=1)
    save(folder / "spare" / "lid.step", hinge())
    assert "put lid.pdf beside it" in command("check", folder)[1]


@pytest.mark.slow
def test_a_reference_that_is_no_assembly_costs_only_its_own_task(folder, pytester, command):
    pin = hinge()[0]
    save(folder / "A" / "pins.step", [pin, pin.translate((50, 0, 0))])
    shutil.copy(folder / "manual.pdf", folder / "A")
    status, out, _ = command("check", folder)
    assert status == 1
    assert "pins.step: no two of its pieces" in out
    assert "Tasks: 1, 1 of A3." in out
    result = pytester.runpytest_inprocess("--steelenv-model=oracle", f"--steelenv-project={folder}")
    assert result.parseoutcomes()["passed"] == 1
    result.stdout.fnmatch_lines(["*pins.step: no two of its pieces*"])
