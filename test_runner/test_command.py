import json
import subprocess
import sys

import cadquery as cq
import pytest

import steelenv
from steelenv.command import main
from steelenv.families.modelling.submission import BuildError, load_submission
from steelenv.families.modelling.tasks import OWN_JOB

PLATE = "S1-p1-L0"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


def test_the_oracles_source_is_solved(run, tmp_path):
    (tmp_path / "b5.py").write_text(run("oracle", "S1-b5-L1")[1])
    assert run("grade", OWN_JOB / "b5.nc1", "b5.py") == (0, "7/7, solved\n", "")


@pytest.mark.parametrize("name", ["plate.step", "plate.brep"])
def test_the_tier_sets_the_limits(run, name):
    cq.Workplane().box(153.4, 101.6, 6.35).export(name)
    status, out, _ = run("grade", PLATE, name, "--json")
    verdict = json.loads(out)

    assert (status, verdict["solved"], verdict["gate"], verdict["failed"]) == (
        1,
        False,
        None,
        ["outline_bbox"],
    )
    assert (verdict["reward"], verdict["checks"]["outline_bbox"]["measured"]) == (6 / 7, 1)
    assert run("grade", PLATE, name, "--tier", "L3")[0] == 0


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('noise')\nresult = 1 / 0", "a.py: line 2: ZeroDivisionError: division by zero"),
        ("plate = 1", "does not set `result`"),
        ("result = 'plate'", "holds no solid"),
        ("import os\nos.abort()", "ended with status"),
    ],
)
def test_a_script_that_builds_nothing_is_a_verdict(run, tmp_path, code, reason):
    (tmp_path / "a.py").write_text(code)
    status, out, _ = run("grade", PLATE, "a.py", "--json")
    assert (status, json.loads(out)["gate"]) == (1, "builds")
    assert reason in json.loads(out)["reason"]


def test_a_script_that_hangs_is_stopped(tmp_path):
    (tmp_path / "a.py").write_text("while True: pass")
    with pytest.raises(BuildError, match="did not finish in 1 seconds"):
        load_submission(tmp_path / "a.py", seconds=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("grade", "S1-p1-L1", "a.py"), "near ids: S1-p"),
        (("grade", PLATE, "gone.py"), "gone.py: there is no such file"),
        (("grade", PLATE, "bad.nc1"), "a submission is a .py"),
        (("grade", PLATE, "bad.step"), "bad.step: cannot be loaded"),
        (("grade", "bad.nc1", "bad.step"), "bad.nc1: line 1: an NC1 file starts with ST"),
        (("oracle", "gone.nc1"), "gone.nc1: cannot be read"),
        (("tasks", "--project", "gone"), "gone: there is no such folder"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, tmp_path, arguments, cause):
    for name in ("bad.nc1", "bad.step"):
        (tmp_path / name).write_text("nonsense")
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_tasks(run):
    listed = json.loads(run("tasks", "--json")[1])
    assert {"id": PLATE, "family": "modelling", "tier": "L0", "kind": "plate", "split": "test"} in listed
    assert len(run("tasks")[1].splitlines()) == len(listed) + 1 == len(steelenv.load_tasks()) + 1


def test_a_projects_tasks_are_listed_beside_its_refused_files(run, job):
    status, out, err = run("tasks", "--project", job, "--json")
    ids = [task["id"] for task in json.loads(out)]

    assert (status, len(set(ids)), err.count("\n")) == (0, 2, 2)
    assert "length = 200" in run("oracle", ids[1], "--project", job)[1]
    with pytest.warns(UserWarning, match="cut short|round tubes"):
        assert [task.id for task in steelenv.load_tasks(project=job)] == ids


def test_listing_tasks_and_writing_source_need_no_cad_kernel():
    code = "import sys; from steelenv.command import main; main(['tasks']); main(['oracle', 'S1-b1-L1']);"
    subprocess.run(
        [sys.executable, "-c", code + "assert 'OCP' not in sys.modules"], check=True, capture_output=True
    )


def test_every_exported_name_loads():
    assert [getattr(steelenv, name).__name__ for name in steelenv.__all__] == steelenv.__all__
