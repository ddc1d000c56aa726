"""STEP solids and IFC models as keys, two revisions of an NC1 file, and the files that are not read."""

import json
import shutil

import cadquery as cq
import pytest

from steelenv import load_tasks
from steelenv.cad import solid_keys
from steelenv.errors import InputError, UnsupportedFileError
from steelenv.jobs.intake import exchange_files
from steelenv.nc1.writer import format_nc1
from steelenv.registry import open_project, project_tasks, select
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.isolation import ConfinementError
from steelenv.steel.piece import Piece
from test_runner.jobs.ifc_model import IfcModel
from test_runner.jobs.shop import pdf, plate, zipped
from test_verifier.nc1_text import nc1
from test_verifier.round_pieces import PIPE_3

EMPTY = "ISO-10303-21;\nEND-ISO-10303-21;\n"
ONE_SOLID = "ISO-10303-21;\n#1=MANIFOLD_SOLID_BREP('',#2);\nEND-ISO-10303-21;\n"


def drilled_plate(hole=18):
    """Return the solid of `shop.plate`."""
    return cq.Solid.makeBox(200, 100, 10).cut(cq.Solid.makeCylinder(hole / 2, 10, (50, 30, 0)))


@pytest.fixture
def step(tmp_path):
    def step(*solids, **options):
        posed = [solid.moved(cq.Location((5, 60, 700), (10, 20, 30))) for solid in solids]
        cq.Compound.makeCompound(posed).exportStep(str(tmp_path / "made.step"), **options)
        return (tmp_path / "made.step").read_bytes()

    return step


@pytest.fixture
def no_sandbox(monkeypatch):
    """Return a function after which no sandbox can start."""

    def refuse(*_):
        raise ConfinementError("this kernel cannot confine submitted code.", ("process",))

    return lambda: monkeypatch.setattr(Sandbox, "call", refuse)


def pieces_of(project):
    (job,) = project.jobs
    return job.pieces


def test_a_step_solid_is_a_piece_and_is_recognised_once(arrive, step, no_sandbox):
    folder = arrive(
        {
            "p2_RevA.STP": step(drilled_plate(22), outputUnit="INCH"),
            "ball.step": step(cq.Workplane().sphere(9).val()),
            "p1 part.step": "The NC1 file stands for it, so it is not read.",
            "p1.nc1": plate("p1"),
        }
    )
    assert b"INCH" in (folder / "p2_RevA.STP").read_bytes()
    project = open_project(folder)
    assert list(pieces_of(project)) == ["p1", "p2"]
    assert pieces_of(project)["p2"].length == 200
    assert [hole.diameter for hole in pieces_of(project)["p2"].holes] == [22]
    assert list(project.refused) == ["ball.step"]
    assert isinstance(project.refused["ball.step"], UnsupportedFileError)
    assert "ball.step: it is no plate" in str(project.refused["ball.step"])

    no_sandbox()
    shutil.move(folder / "p2_RevA.STP", folder / "p3.step")
    again = open_project(folder)
    assert list(pieces_of(again)) == ["p1", "p3"]
    assert again.faults == project.faults


def test_a_bad_file_is_refused_with_no_sandbox_and_costs_no_other(arrive, no_sandbox, monkeypatch):
    no_sandbox()
    monkeypatch.setattr(exchange_files, "MOST_IFC_BYTES", 1000)
    monkeypatch.setattr(exchange_files, "MOST_PIECE_BYTES", 1000)
    causes = {
        "empty.ifc": ("", "it is no IFC file"),
        "short.ifc": (EMPTY[:20], "it is cut short"),
        "huge.ifc": (EMPTY + " " * 1000, "larger than the limit of 1,000 bytes"),
        "binary.step": (bytes(range(256)), "it is no STEP file"),
        "short.step": (ONE_SOLID[:40], "it is cut short"),
        "huge.step": (ONE_SOLID + " " * 1000, "the limit of 1,000 bytes for one piece"),
        "sound.step": (ONE_SOLID, "run `steelenv check --sandbox=process` on the job once"),
    }
    project = open_project(
        arrive({"p1.nc1": plate("p1")} | {name: text for name, (text, _) in causes.items()})
    )
    assert list(pieces_of(project)) == ["p1"]
    assert set(project.refused) == set(causes)
    for name, (_, cause) in causes.items():
        assert f"{name}: " in str(project.refused[name])
        assert cause in str(project.refused[name])


def test_ifc_without_its_extra_says_what_to_install(arrive, monkeypatch):
    monkeypatch.setattr(solid_keys, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"model\.ifc: .*install steelenv with its `ifc` extra"):
        open_project(arrive({"model.ifc": EMPTY}))


def test_a_file_of_another_kind_is_named_with_what_to_send(arrive, command):
    folder = arrive({"B1.DXF": "0", "job.kss": "KISS", "model.zip": zipped({"job.db1": "x"})})
    with pytest.raises(InputError, match=r"B1\.DXF: it is a DXF drawing, .* print its sheets to PDF"):
        open_project(folder)
    ledger = open_project(arrive({"p1.nc1": plate("p1"), "notes.txt": ""})).ledger
    assert set(ledger.unread) == {"B1.DXF", "job.kss", "model.zip/job.db1"}
    assert "a Tekla model" in ledger.outcomes["model.zip/job.db1"]
    assert "steelenv reads NC1, STEP, IFC and PDF" in ledger.outcomes["notes.txt"]
    status, _, error = command("oracle", folder / "job.kss")
    assert status == 2
    assert "a KISS bill of material" in error


def test_the_parts_beside_a_step_assembly_stay_out_of_its_folders_tasks(arrive, step, no_sandbox):
    no_sandbox()
    block = cq.Solid.makeBox(40, 20, 10)
    # The second block is the first one, placed again.
    files = {"wall.step": step(block, block.moved(z=10)), "wall.pdf": pdf("STACK"), "block.step": step(block)}
    assert files["wall.step"].count(b"MANIFOLD_SOLID_BREP") == 1
    assert [task.id for task in load_tasks(project=arrive(files))] == ["job-wall-A3"]


@pytest.mark.release
def test_grade_and_oracle_take_a_step_solid_as_the_key(arrive, step, command):
    folder = arrive({"key.step": step(drilled_plate()), "wrong.step": step(drilled_plate(20))})
    status, script, _ = command("oracle", folder / "key.step")
    assert status == 0
    (folder / "answer.py").write_text(script)
    assert command("grade", folder / "key.step", folder / "answer.py")[:2] == (0, "7/7, solved\n")
    status, out, _ = command("grade", folder / "key.step", folder / "wrong.step")
    assert status == 1
    assert "hole_diameters" in out


def test_grade_compares_two_revisions(arrive, command):
    moved = nc1(("PL10", "B", 200, 100, 10, 10, 10, 0), "BO\n  v 51.5 30 18", mark="p1")
    folder = arrive({"a.nc1": plate("p1"), "renamed.nc1": plate("p9"), "moved.NC1": moved, "bad.nc1": "?"})
    assert command("grade", folder / "a.nc1", folder / "renamed.nc1")[:2] == (
        0,
        "7/7, solved\nNot graded: the mark was p1, and is p9.\n",
    )
    status, out, _ = command("grade", folder / "a.nc1", folder / "moved.NC1", "--json")
    assert status == 1
    assert json.loads(out)["checks"]["hole_positions"]["measured"] == 1.5
    status, _, error = command("grade", folder / "a.nc1", folder / "bad.nc1")
    assert status == 2
    assert "bad.nc1: line 1" in error


@pytest.mark.slow
def test_an_ifc_model_gives_its_pieces_and_its_assembly(arrive):
    model = IfcModel(in_metres=True)
    model.post()
    model.post(x=1000)
    model.plate("footing", (0, 0, -10), material="CONCRETE/C30")
    model.plate("p2", (3000, 0, 0))
    model.bolt((3000, 0, 0), hole=None)
    project = open_project(arrive({"model.ifc": model.text()}) / "model.ifc")
    assert [task.id for task in select(project_tasks(project), None, "L1,A3", None)] == [
        "model-c1-L1",
        "model-p1-L1",
        "model-C1-A3",
    ]
    base, channel = pieces_of(project)["p1"], pieces_of(project)["c1"]
    assert (base.quantity, base.grade, base.section.name) == (2, "S355", "PL10*200")
    assert [(hole.x, hole.q, hole.diameter) for hole in base.holes] == [(50, 100, 18), (250, 100, 18)]
    assert (channel.kind, channel.length, channel.section.flange_thickness) == ("channel", 900, 10.5)
    (refusal,) = project.faults
    assert "p2.member: #" in refusal
    assert "a bolt passes through it where the model has no hole" in refusal


@pytest.mark.release
def test_the_oracle_solves_every_task_of_a_model_and_its_files_are_made_again(arrive, evaluate):
    model = IfcModel(schema="IFC2X3")
    model.post()
    folder = arrive({"model.ifc": model.text()})
    rows = evaluate("oracle", load_tasks(project=folder, tier="L1,A3"))
    assert [row["solved"] for row in rows] == [True] * 3
    (product,) = open_project(folder).products
    instructions = product.instructions.read_bytes()
    shutil.rmtree(product.instructions.parent)
    assert product.instructions.read_bytes() == instructions


@pytest.mark.release
def test_an_nc1_file_and_a_users_sheet_come_before_the_models(arrive):
    model = IfcModel()
    model.post()
    model.plate(None, (3000, 0, 0))
    # A lost entity that bears on no shape does no harm.
    properties = model.rooted("IfcPropertySet")
    model.rooted("IfcWindowType", HasPropertySets=[properties])
    lost = f"#{properties.id()}="
    text = "\n".join(line for line in model.text().splitlines() if not line.startswith(lost))
    project = open_project(arrive({"model.ifc": text, "p1.nc1": plate("p1"), "model.pdf": pdf("POST")}))
    assert {label: piece.length for label, piece in pieces_of(project).items()} == {"c1": 900, "p1": 200}
    assert [str(product.pdf) for product in project.products] == ["model.pdf"]


@pytest.mark.release
def test_faceted_members_with_no_marks_are_told_apart_by_hand(arrive):
    angle = cq.Solid.makeBox(300, 100, 75).cut(cq.Solid.makeBox(300, 100, 75, (0, 8, 8)))
    angle = angle.cut(cq.Solid.makeCylinder(9, 8, (40, 60, 0)))
    model = IfcModel()
    for number, solid in enumerate((angle, angle.mirror("YZ"), angle.rotate((0, 0, 0), (1, 2, 3), 40))):
        member = model.product("IfcMember", [model.facets(solid)], at=(1000 * number, 0, 0))
        member.Name, member.Tag = f"L-Angle:{number}", str(number)  # as Revit writes them
    project = open_project(arrive({"model.ifc": model.text()}))
    assert project.faults == []
    pieces = pieces_of(project).values()
    assert sorted(piece.quantity for piece in pieces) == [1, 2]
    assert {piece.section.name for piece in pieces} == {"L100X75X8"}
    assert [round(hole.diameter) for piece in pieces for hole in piece.holes] == [18, 18]


@pytest.mark.release
def test_damage_within_a_file_and_too_many_members_are_refused(arrive, step, monkeypatch):
    monkeypatch.setattr(solid_keys, "MOST_MEMBERS", 2)
    model = IfcModel()
    model.post()
    whole = model.text()
    model.plate("p2")
    files = {
        "lost.ifc": "\n".join(line for line in whole.splitlines() if "IFCCIRCLEPROFILEDEF" not in line),
        "schema.ifc": whole.replace("IFC4", "IFC99"),
        "many.ifc": model.text(),
        "lost.step": step(drilled_plate()).replace(b"CLOSED_SHELL", b"CLOSED_SHALL"),
    }
    project = open_project(arrive(files | {"p1.nc1": plate("p1")}))
    assert list(pieces_of(project)) == ["p1"]
    causes = {name: str(error) for name, error in project.refused.items()}
    assert "it is damaged" in causes["lost.ifc"]
    assert "IfcOpenShell cannot read it" in causes["schema.ifc"]
    assert "it has 3 members, and the limit is 2" in causes["many.ifc"]
    assert "it is damaged" in causes["lost.step"]


@pytest.mark.release
def test_a_slot_is_cut_a_shank_is_no_hole_and_an_open_shell_costs_its_assembly(arrive):
    model = IfcModel()
    slotted = model.plate("slotted")
    model.bolt((0, 0, 0), slot=40)
    block = model.prism("IfcRectangleProfileDef", None, (300, 200), 38, (0, 0, -15))
    model.product("IfcPlate", [block], (1000, 0, 0), "thick")
    model.bolt((1000, 0, 0), hole=None)
    box = model.facets(cq.Solid.makeBox(50, 50, 5))
    box.Outer.CfsFaces = box.Outer.CfsFaces[1:]
    model.assembly("A1", [slotted, model.product("IfcPlate", [box], (50, 0, 10), "open")])
    project = open_project(arrive({"m.ifc": model.text()}))
    assert [(hole.diameter, hole.travel) for hole in pieces_of(project)["slotted"].holes] == [(18, 22)]
    assert list(project.refused) == ["m.ifc/A1.assembly", "m.ifc/open.member", "m.ifc/thick.member"]
    assert "its member open" in project.faults[0]
    assert project.products == ()


def test_two_pipes_with_one_mark_are_copies_only_if_they_are_cut_alike(arrive):
    pipes = [Piece.stock("r1", PIPE_3, length) for length in (500, 600, 600)]
    project = open_project(arrive({f"{number}.nc1": format_nc1(pipe) for number, pipe in enumerate(pipes)}))
    assert sorted(piece.length for piece in pieces_of(project).values()) == [500, 600]
