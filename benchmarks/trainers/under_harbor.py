"""`harbor run` plays an exported task of each family, with folders in place of its containers.

Its oracle agent runs `solve.sh`, so each other answer is a copy of the task with another solution.
"""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import steelenv
from benchmarks.trainers.cases import compare, export, partial_script
from steelenv.training.keys import task_of

ENVIRONMENT = "benchmarks.trainers.folder_environment:FaultyEnvironment"
AGENTS_SECONDS = 10
"""An agent that runs out of time has so long, which is enough to copy a file on a busy machine."""

Rewards = dict[str, float | None]


def add_script_cases(task: Path, cases: Path) -> Rewards:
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


def add_dialogue_cases(task: Path, cases: Path) -> Rewards:
    """Write a fit-up's three cases, and return what `Environment` gives for the same calls."""
    key = (task / "tests" / "key.json").read_text()
    script = (task / "solution" / "solve.sh").read_text().splitlines(keepends=True)
    oracle = [line for line in script if line.startswith("python")]
    opening = script[: -len(oracle)]
    # The partial player makes a bad call, finds the faults, fixes none, and never submits.
    bad_call = oracle[-1].replace("submit", "measure")
    partial = [bad_call, *(line for line in oracle[:-1] if shlex.split(line)[-2] != "fix")]
    tools = [{"function": schema} for schema in steelenv.Episode(task_of(key)).tools]
    rewards = {}
    for how, commands in {"oracle": oracle, "partial": partial, "nothing": []}.items():
        solution = shutil.copytree(task, cases / f"F1-{how}") / "solution"
        (solution / "solve.sh").write_text("".join([*opening, *commands]))
        environment = steelenv.Environment(tools=tools)
        environment.reset(key=key)
        for command in commands:
            name, arguments = shlex.split(command)[-2:]
            getattr(environment, name)(**json.loads(arguments))
        rewards[f"F1-{how}"] = environment.reward
    return rewards


def add_mishaps(cases: Path, ours: Rewards) -> Rewards:
    """An agent that runs out of time is graded on what it has done. No other mishap is scored."""
    rewards: Rewards = {}
    for how in ("partial", "nothing"):
        task = shutil.copytree(cases / f"L3-{how}", cases / f"timeout-{how}")
        with (task / "solution" / "solve.sh").open("a") as script:
            script.write("sleep 600\n")
        config = task / "task.toml"
        config.write_text(
            re.sub(r"(?<=\[agent]\ntimeout_sec = )\d+", str(AGENTS_SECONDS), config.read_text())
        )
        rewards[task.name] = ours[f"L3-{how}"]
    faults = {"damaged-key": "L3", "lost-answer": "L3", "lost-transcript": "F1", "crashed-sidecar": "F1"}
    for name, tier in faults.items():
        shutil.copytree(cases / f"{tier}-oracle", cases / f"{name}-fault")
        rewards[f"{name}-fault"] = None
    key = cases / "damaged-key-fault" / "tests" / "key.json"
    key.write_text(key.read_text().replace('"train"', '"test"'))
    return rewards


def run_harbor(harbor: str, scratch: Path) -> Path:
    """Run the cases, and return the job's folder."""
    # The containers get steelenv from a task's own wheel, and only its dependencies from here.
    [wheel] = scratch.glob("cases/F1-oracle/tests/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", scratch / "installed", wheel], check=True)
    command = [harbor, "run", "--path", scratch / "cases", "--agent", "oracle", "--env", ENVIRONMENT]
    command += ["--jobs-dir", scratch / "jobs", "--verifier-env", "STEELENV_SANDBOX=seccomp"]
    variables = {
        "PYTHONPATH": f"{scratch / 'installed'}:{Path.cwd()}",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    subprocess.run(command, env=os.environ | variables, check=True)
    [job] = (scratch / "jobs").iterdir()
    return job


def rewards_in(job: Path) -> Rewards:
    """Return the reward of each trial that Harbor counts, and None for any other."""
    rewards: Rewards = {}
    for path in job.glob("*/result.json"):
        result = json.loads(path.read_text())
        name = result["task_name"]
        exception = (result["exception_info"] or {}).get("exception_type")
        assert (exception == "AgentTimeoutError") == name.startswith("timeout"), name
        if result["reward_valid"]:
            isolation = json.loads((path.parent / "verifier" / "verdict.json").read_text())["isolation"]
            assert isolation == ("process" if name.startswith("F1") else "seccomp")
            rewards[name] = result["verifier_result"]["rewards"]["reward"]
        else:
            print(
                f"{name}: {exception}: {(path.parent / 'verifier' / 'test-stdout.txt').read_text()}", end=""
            )
            rewards[name] = None
    return rewards


def main(harbor: str, scratch: Path) -> None:
    export(scratch / "tasks", ["L3", "T1", "A1", "D1", "F1"], 4, "--format=harbor")
    cases = scratch / "cases"
    ours: Rewards = {}
    for task in sorted((scratch / "tasks").iterdir()):
        add_cases = add_dialogue_cases if task.name.endswith("F1") else add_script_cases
        ours |= add_cases(task, cases)
    ours |= add_mishaps(cases, ours)

    job = run_harbor(harbor, scratch)
    theirs = rewards_in(job)
    for name, reward in ours.items():
        compare(name.replace("-", " "), theirs[name], reward)
    [summary] = json.loads((job / "result.json").read_text())["stats"]["evals"].values()
    scored = [reward for reward in ours.values() if reward is not None]
    print(
        f"Harbor's mean is {summary['metrics'][0]['mean']}, of {summary['n_trials']} trials in {len(ours)}."
    )
    assert summary["n_trials"] == len(scored)
    assert math.isclose(summary["metrics"][0]["mean"], mean(scored))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(sys.argv[1], Path(name))
