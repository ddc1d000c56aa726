"""A family in a package of its own goes through every front end, with no change to steelenv."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from steelenv.records import read_lines

EXAMPLE = Path(__file__).parents[2] / "docs" / "example_family.py"
CONFORMANCE = """
from steelenv.testing import FamilyConformance


class TestGrips(FamilyConformance):
    family_name = "grips"
"""


@pytest.fixture
def install(tmp_path):
    """Return a function that lays a package out as pip does, and returns one that runs Python with it."""

    def install(source, entry_point="grips = grips:Grips"):
        site = tmp_path / "site"
        metadata = site / "grips-1.0.dist-info"
        metadata.mkdir(parents=True)
        (site / "grips.py").write_text(source)
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: grips\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[steelenv.families]\n{entry_point}\n")

        def python(*arguments, status=0):
            environment = os.environ | {"PYTHONPATH": str(site)}
            command = [sys.executable, *arguments]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == status, done.stdout + done.stderr
            return done.stdout + done.stderr

        return python

    return install


@pytest.mark.slow
def test_it_is_listed_played_graded_reported_and_regraded(install, tmp_path):
    python = install(EXAMPLE.read_text())
    listed = json.loads(python("-m", "steelenv", "tasks", "--json"))
    assert [task["id"] for task in listed if task["family"] == "grips"] == [
        "joint0-G1",
        "joint1-G1",
        "joint2-G1",
    ]

    python("-m", "pytest", "--steelenv-family=grips", "--steelenv-model=oracle", "--steelenv-out=runs/right")
    wrong = ("--steelenv-tier=G1", "--steelenv-model=mutant:one_step_short", "--steelenv-out=runs/wrong")
    python("-m", "pytest", *wrong, status=1)
    assert [row["solved"] for row in read_lines(tmp_path / "runs/right/results.jsonl")] == [True] * 3
    assert "Calls left: 31" in python("-m", "steelenv", "play", "joint0-G1", "measure")

    answer = python("-m", "steelenv", "oracle", "joint0-G1")
    samples = [("joint0-G1", answer), ("joint0-G1", "no idea")]
    batch = f"import steelenv; print([verdict.reward for verdict in steelenv.grade_batch({samples})])"
    assert python("-c", batch).strip() == "[1.0, 0.0]"
    (tmp_path / "answer.txt").write_text(answer)
    assert "1.000, solved" in python(
        "-m", "steelenv", "grade", "runs/right/tasks/joint0-G1/key.json", "answer.txt"
    )

    python("-m", "steelenv", "report", "runs", "--out", "report")
    report = json.loads((tmp_path / "report/report.json").read_text())
    assert report["notices"] == []
    scores = {entry["model"]: entry["overall"]["pass@1"]["value"] for entry in report["leaderboard"]}
    assert scores == {"oracle": 1, "mutant:one_step_short": 0}
    assert [(mode["name"], mode["episodes"]) for mode in report["modes"]] == [("wrong_length", 3)]

    assert "Graded again: 3. Changed: 0." in python("-m", "steelenv", "regrade", "runs/wrong")
    package = tmp_path / "site/grips.py"
    package.write_text(package.read_text().replace("if length == wanted", "if length >= wanted - STEP"))
    assert "Graded again: 3. Changed: 3." in python("-m", "steelenv", "regrade", "runs/wrong")


@pytest.mark.slow
def test_it_passes_the_conformance_suite(install, tmp_path):
    python = install(EXAMPLE.read_text())
    (tmp_path / "test_grips.py").write_text(CONFORMANCE)
    assert "12 passed" in python("-m", "pytest", "test_grips.py")


def test_the_conformance_suite_finds_each_kind_of_fault(install, tmp_path):
    source = EXAMPLE.read_text()
    for right, wrong in {
        "random.Random(seed)": "random.Random(None if 'fresh' in seed else seed)",
        "right_length(task) - STEP": "right_length(task)",
        "reward=0 if faults": "reward=0.5 if faults",
        "only_looks=True": 'required=("ply",)',
        "return str(right_length(task))": "return '0'",
    }.items():
        assert right in source
        source = source.replace(right, wrong)
    python = install(source)
    (tmp_path / "test_grips.py").write_text(CONFORMANCE)
    output = python("-m", "pytest", "test_grips.py", status=1)
    assert "one seed gives two different keys" in output
    assert "the mutant one_step_short solves joint0-G1" in output
    assert "gives 0.5 for {}" in output
    assert "measure requires what it does not take" in output
    assert "the oracle's answer to joint0-G1 scores" in output


@pytest.mark.parametrize(
    ("change", "entry_point", "message"),
    [
        (('name="G1"', 'name="L3"'), "grips = grips:Grips", "two installed families have a tier L3"),
        (
            ("import math", "import no_such_module"),
            "grips = grips:Grips",
            "grips (grips:Grips) cannot be loaded",
        ),
        (("", ""), "bolts = grips:Grips", "its class is named 'grips'"),
    ],
)
def test_a_family_that_cannot_be_used_is_named_in_one_line(install, change, entry_point, message):
    python = install(EXAMPLE.read_text().replace(*change), entry_point)
    (line,) = python("-m", "steelenv", "tasks", status=3).splitlines()
    assert message in line


@pytest.mark.slow
def test_no_script_can_read_its_package(install, tmp_path):
    python = install(EXAMPLE.read_text())
    (tmp_path / "site/neighbour.txt").write_text("readable")
    script = f"print(open('{tmp_path}/site/neighbour.txt').read()); open('{tmp_path}/site/grips.py')"
    # The working folder is always hidden, so this leaves it.
    play = (
        "import os, steelenv; os.mkdir('empty'); os.chdir('empty'); episode = steelenv.Episode('S1-p1-L0'); "
    )
    reply = python("-c", f"{play}print(episode.call('run_cadquery', code={script!r}).text)")
    assert "The script printed:\nreadable" in reply
    assert "PermissionError" in reply
