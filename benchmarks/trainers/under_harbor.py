"""`harbor run` plays an exported task of each family, with folders in place of its containers.

Its oracle agent runs `solve.sh`, so each other answer is a copy of the task with another solution.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import steelenv
from benchmarks.trainers.cases import compare, export, partial_script

ENVIRONMENT = "benchmarks.trainers.folder_environment:FolderEnvironment"


def add_cases(task: Path, cases: Path) -> dict[str, float | None]:
    """Write the task's three cases, and return what `Reward` gives each, by its folder's name."""
    key = (task / "tests" / "key.json").read_text()
    tier = json.loads(key)["tier"]
    answers = {
        "oracle": (task / "solution" / "answer.py").read_text(),
        "partial": partial_script(key),
        "nothing": "",
    }
    for how, answer in answers.items():
        solution = shutil.copytree(task, cases / f"{tier}-{how}") / "solution"
        if how == "partial":
            (solution / "answer.py").write_text(answer)
        elif how == "nothing":
            (solution / "solve.sh").write_text("#!/bin/bash\n")
    rewards = steelenv.Reward()(list(answers.values()), key=[key] * len(answers))
    return {f"{tier}-{how}": reward for how, reward in zip(answers, rewards, strict=True)}


def main(harbor: str, scratch: Path) -> None:
    export(scratch / "tasks", ["L3", "T1", "A1", "D1"], 4, "--format=harbor")
    tasks = sorted((scratch / "tasks").iterdir())
    ours = {name: reward for task in tasks for name, reward in add_cases(task, scratch / "cases").items()}
    damaged = shutil.copytree(tasks[0], scratch / "cases" / "damaged-fault") / "tests" / "key.json"
    damaged.write_text(damaged.read_text().replace('"train"', '"test"'))
    ours["damaged-fault"] = None

    # The test scripts get steelenv from the task's own wheel, and only its dependencies from here.
    [wheel] = tasks[0].glob("tests/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", scratch / "installed", wheel], check=True)
    command = [harbor, "run", "--path", scratch / "cases", "--agent", "oracle", "--env", ENVIRONMENT]
    command += ["--jobs-dir", scratch / "jobs", "--verifier-env", f"PYTHONPATH={scratch / 'installed'}"]
    command += ["--verifier-env", "STEELENV_SANDBOX=seccomp"]
    variables = {"PYTHONPATH": str(Path.cwd()), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(command, env=os.environ | variables, check=True)

    theirs = {}
    for path in scratch.glob("jobs/*/*/result.json"):
        result = json.loads(path.read_text())
        if result["exception_info"]:
            print(result["exception_info"]["exception_type"], end=": ")
            print((path.parent / "verifier" / "test-stdout.txt").read_text(), end="")
            theirs[result["task_name"]] = None
        else:
            assert (
                json.loads((path.parent / "verifier" / "verdict.json").read_text())["isolation"] == "seccomp"
            )
            theirs[result["task_name"]] = result["verifier_result"]["rewards"]["reward"]
    for name, reward in ours.items():
        compare(name.replace("-", " "), theirs[name], reward)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(sys.argv[1], Path(name))
