"""Use the installed wheel as a newcomer would. tox runs this in a bare environment, from an empty folder."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import steelenv


def output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def files(folder: Path) -> set[Path]:
    found = (
        path
        for path in folder.rglob("*")
        if path.suffix in (".py", ".nc1", ".typed", ".json", ".ttf", ".txt", ".html", ".css", ".js")
    )
    return {path.relative_to(folder) for path in found}


source, installed = Path(sys.argv[1]), Path(steelenv.__file__).parent
assert "site-packages" in installed.parts, installed
assert files(installed) == files(source / "steelenv") | {"oracle" / path for path in files(source / "oracle")}
assert not any(map(find_spec, ("oracle", "hypothesis", "syrupy", "mcp", "inspect_ai"))), (
    "the environment is not bare"
)

assert len(json.loads(output("steelenv", "tasks", "--json"))) > 1000
Path("beam.py").write_text(output("steelenv", "oracle", "S1-b1-L1"))
assert output("steelenv", "grade", "S1-b1-L1", "beam.py") == "7/7, solved\n"

Path("job").mkdir()
Path("pytest.ini").touch()  # or pytest would look upwards and find this repository's settings
shutil.copy(installed / "data" / "S1" / "a4.nc1", "job")
report = output("pytest", "-n", "2", "--steelenv-project=job")
assert "square_cope_corners" in report, report

tables = sum(task.tier in ("L0", "L1") for task in steelenv.load_tasks("test"))
for agent in ("table", "oracle"):
    assert f"{tables} passed" in output("pytest", f"--steelenv-model={agent}", "-k", "L0 or L1"), agent
assert "2 passed" in output("pytest", "--steelenv-model=oracle", "--steelenv-tier=H4", "--steelenv-limit=2")

for tier in ("A1", "D1", "F1", "T1"):
    flags = ("model=oracle", f"tier={tier}", "limit=1")
    assert "1 passed" in output("pytest", *(f"--steelenv-{flag}" for flag in flags)), tier

flags = ("model=mutant:square_cope_corners", "project=job", "out=squared", "min-pass=0")
output("pytest", *(f"--steelenv-{flag}" for flag in flags))
assert "C3 cope_corner_square" in output("steelenv", "report", "squared")
captions = (ElementTree.parse(path).getroot().itertext() for path in Path("steelenv-report").rglob("*.svg"))
assert any("5.26 mm off" in " ".join(" ".join(lines).split()) for lines in captions)
assert "Changed: 0" in output("steelenv", "regrade", "squared")

output("steelenv", "show", steelenv.load_tasks(tier="H3")[0].id, "--out", "shown")
assert Path("shown/drawing.pdf").read_bytes().startswith(b"%PDF")
output("steelenv", "generate", "--seed", "1", "--bays", "1", "--out", "fresh")
assert {task.split for task in steelenv.load_tasks(project="fresh")} == {"train"}
shutil.make_archive("job", "zip", "job")
assert "Tasks: 2, 1 of L1, 1 of L3." in output("steelenv", "check", "job.zip")

# Here the package lies among the others, where the sandbox has to hide it one entry at a time.
with steelenv.Episode(steelenv.load_tasks()[0]) as episode:
    for path in (
        installed / "data" / "S1" / "a1.nc1",
        installed / "oracle" / "source.py",
        installed / "data" / "tasks.json",
        installed / "data" / "designs.json",
    ):
        assert "PermissionError" in episode.call("run_cadquery", code=f"open({str(path)!r})").text, path
print("The wheel works from another folder.")
