import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import steelenv
from steelenv.families.modelling.folders import FIXTURES

PLATE = "S1-p1-L0"


def test_the_oracles_source_is_solved(command, tmp_path):
    (tmp_path / "b5.py").write_text(command("oracle", "S1-b5-L1")[1])
    assert command("grade", FIXTURES / "b5.nc1", "b5.py") == (0, "7/7, solved\n", "")


@pytest.mark.parametrize("name", ["plate.step", "plate.brep"])
def test_the_tier_sets_the_limits(command, name):
    import cadquery as cq

    cq.Workplane().box(153.4, 101.6, 6.35).export(name)
    status, out, _ = command("grade", PLATE, name, "--json")
    verdict = json.loads(out)

    assert status == 1
    assert verdict["solved"] is False
    assert verdict["gate"] is None
    assert verdict["failed"] == ["outline_bbox"]
    assert verdict["reward"] == 6 / 7
    assert verdict["checks"]["outline_bbox"]["measured"] == 1
    assert command("grade", PLATE, name, "--tier", "L3")[0] == 0


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('noise')\nresult = 1 / 0", "a.py: line 2: ZeroDivisionError: division by zero"),
        ("plate = 1", "does not set `result`"),
        ("result = 'plate'", "holds no solid"),
        ("import os\nos.abort()", "crashed (Aborted)"),
    ],
)
def test_a_script_that_builds_nothing_is_a_verdict(command, tmp_path, code, reason):
    (tmp_path / "a.py").write_text(code)
    status, out, _ = command("grade", PLATE, "a.py", "--json")
    assert status == 1
    assert json.loads(out)["gate"] == "builds"
    assert reason in json.loads(out)["reason"]


def test_a_script_cannot_read_the_key_that_it_is_graded_against(command, tmp_path):
    key = shutil.copy(FIXTURES / "p1.nc1", tmp_path)
    (tmp_path / "a.py").write_text(f"open({key!r})")
    status, out, err = command("grade", key, "a.py")
    assert status == 1
    assert err == ""
    assert "PermissionError" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("grade", "S1-p1-L1", "a.py"), "near ids: S1-p"),
        (("grade", PLATE, "gone.py"), "gone.py: there is no such file"),
        (("grade", PLATE, "bad.nc1"), "bad.nc1: line 1: an NC1 file starts with ST"),
        (("grade", PLATE, Path(__file__).parents[1] / "LICENSE"), "a submission is a .py"),
        (("grade", PLATE, "bad.step"), "bad.step: cannot be loaded"),
        (("grade", "bad.nc1", "bad.step"), "bad.nc1: line 1: an NC1 file starts with ST"),
        (("grade", PLATE, "bad.step", "--tier", "L9"), "there is no tier 'L9'"),
        (("grade", PLATE, "bad.step", "--touch", "1"), "--touch is not for the modelling family"),
        (("oracle", "gone.nc1"), "gone.nc1: cannot be read"),
        (("tasks", "--project", "gone"), "gone: there is no such folder"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(command, tmp_path, arguments, cause):
    for name in ("bad.nc1", "bad.step"):
        (tmp_path / name).write_text("nonsense")
    status, out, err = command(*arguments)
    assert status == 2
    assert out == ""
    assert err.count("\n") == 1
    assert cause in err


def test_tasks(command):
    listed = json.loads(command("tasks", "--json")[1])
    first = steelenv.load_tasks()[0].id
    assert {"id": first, "family": "modelling", "tier": "L0", "kind": "plate", "split": "test"} in listed
    assert len(command("tasks")[1].splitlines()) == len(listed) + 1 == len(steelenv.load_tasks()) + 1


def test_a_projects_tasks_are_listed_beside_its_refused_files(command, job):
    status, out, err = command("tasks", "--project", job, "--json")
    ids = [task["id"] for task in json.loads(out)]

    assert status == 0
    assert len(set(ids)) == 4  # each piece has its tables, and a sheet of ours
    assert err.count("\n") == 3
    assert "2 different pieces have the mark p1" in err
    assert "length = 200" in command("oracle", ids[1], "--project", job)[1]
    with pytest.warns(UserWarning, match="cut short|round piece|different pieces"):
        assert [task.id for task in steelenv.load_tasks(project=job)] == ids


def test_listing_tasks_and_writing_source_need_no_cad_kernel():
    code = "import sys; from steelenv.command import main; main(['tasks']); main(['oracle', 'S1-b1-L1']);"
    subprocess.run(
        [sys.executable, "-c", code + "assert 'OCP' not in sys.modules"], check=True, capture_output=True
    )


def test_every_exported_name_loads():
    assert [getattr(steelenv, name).__name__ for name in steelenv.__all__] == steelenv.__all__


@pytest.mark.quick
def test_type_checkers_see_the_names_that_load():
    tree = ast.parse(Path(steelenv.__file__).read_text(encoding="utf-8"))
    (branch,) = [node for node in tree.body if isinstance(node, ast.If)]
    seen = {name.asname: node.module for node in branch.body for name in node.names}
    assert seen == steelenv._MODULES
    assert len(seen) == 20


def test_the_help_loads_no_heavy_library():
    code = "import sys; import steelenv.command; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"OCP", "numpy", "pyarrow", "pydantic", "reportlab", "shapely"}.isdisjoint(loaded)


@pytest.mark.quick
def test_every_commands_help_has_an_example_that_it_takes(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")

    def helped(*words):
        with pytest.raises(SystemExit):
            command(*words, "--help")
        return capsys.readouterr().out

    names = re.findall(r"^    (\w+) ", helped(), re.MULTILINE)
    assert len(names) == 14
    assert "example: steelenv " in helped()
    for name in names:
        example = re.search(rf"example: steelenv ({name} [^>\n]*)", helped(name))[1]
        monkeypatch.setattr(f"steelenv.command.{name}.run", lambda options: 7)
        assert command(*example.split())[0] == 7
