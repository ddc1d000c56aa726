"""Run a benchmark by its name, or list them all. `tox -e bench -- NAME` calls this."""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[1]
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
"""This keeps NumPy's threads from competing with a benchmark's own processes."""
NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
TRAINERS = ["peft", "torch", "trl"]


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """A measurement, or a trial that is too long for the suite."""

    description: str
    commands: list[str]
    """Each holds the arguments of one Python process, which runs in the repository's root."""
    environment: dict[str, str] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    """It needs these beyond the `test` extra."""


BENCHMARKS = {
    "audit": Benchmark(
        description="what wrong answers earn, and strategies that are fitted to some tasks, on the others",
        commands=[
            "-m benchmarks.fitup_audit",
            "benchmarks/assembly_audit.py",
            "benchmarks/audit.py A1 piled_at_the_origin piece_left_out piece_doubled turned_end_for_end"
            " slid_along wrong_side_of_the_web",
            "benchmarks/design_audit.py",
            "benchmarks/audit.py D1 naive_design superseded_load rfi_missed service_loads false_capacity",
        ],
    ),
    "climb": Benchmark(
        description="how often a simulated climb's interval covers the true reach, and how wide it is",
        commands=["benchmarks/climb.py"],
        environment=ONE_THREAD,
    ),
    "coding-agents": Benchmark(
        description="a real coding agent runs its recipe against a stand-in model; it needs unshare and ip",
        commands=["-m benchmarks.coding_agents"],
    ),
    "contacts": Benchmark(
        description="the time to score 1,600 pieces against loading their STEP file, and its growth to 5,000",
        commands=["benchmarks/contacts.py"],
        environment=ONE_THREAD,
    ),
    "curriculum": Benchmark(
        description="where a curriculum settles with agents whose reach is known",
        commands=["benchmarks/curriculum.py"],
    ),
    "design-levels": Benchmark(
        description="each design level's best known cost, against its bound and an exact solver",
        commands=["-m benchmarks.design_levels"],
        environment=ONE_THREAD,
    ),
    "designs": Benchmark(
        description="the time to grade a floor's design, against verifying its solids",
        commands=["benchmarks/designs.py"],
    ),
    "environments": Benchmark(
        description="the memory of 256 environments and of 10,000 resets, and the time of a reset",
        commands=["benchmarks/environments.py"],
    ),
    "episodes": Benchmark(
        description="a warm build and grade against a cold import, and the memory of 32 episodes at once",
        commands=["benchmarks/episodes.py"],
    ),
    "estimate": Benchmark(
        description="the estimate against the tokens of played episodes; name any runs of `steelenv play`",
        commands=["-m benchmarks.estimate"],
        environment=NO_TELEMETRY,
        packages=["tokenizers<1"],
    ),
    "fitup-levels": Benchmark(
        description="at each level of fit-up: redraws, sound searches in other orders, and fitted lists",
        commands=["-m benchmarks.fitup_levels"],
    ),
    "fitups": Benchmark(
        description="the expert's fit-up episode against a cold import of CadQuery",
        commands=["benchmarks/fitups.py"],
    ),
    "floor": Benchmark(
        description="what an agent earns without reading the drawing",
        commands=["benchmarks/cheap_strategies.py"],
    ),
    "fuzz": Benchmark(
        description="fuzz the NC1 reader for ten minutes",
        commands=["-m test_verifier.fuzz_nc1 .tox/corpus -max_total_time=600"],
        packages=["atheris"],
    ),
    "gate": Benchmark(
        description="how often a baseline fails a run that is as good, and what drop it finds",
        commands=["-m benchmarks.gate"],
        environment=ONE_THREAD,
    ),
    "generation": Benchmark(
        description="a job's time against a cold import of CadQuery, and its growth",
        commands=["benchmarks/generation.py"],
    ),
    "growth": Benchmark(
        description="the verifier's time and memory up to 1,000 holes and 2,000 arcs",
        commands=["benchmarks/verifier_growth.py"],
    ),
    "grpo": Benchmark(
        description="real steps of TRL's trainers through the environment, and the docs' examples",
        commands=["-m benchmarks.training.grpo .tox/training"],
        environment=NO_TELEMETRY,
        packages=TRAINERS,
    ),
    "harbor": Benchmark(
        description="Harbor runs exported tasks, with folders for containers; it needs python3.12",
        commands=["-m benchmarks.trainers.launch harbor"],
    ),
    "intake": Benchmark(
        description="the time to load a user's job of 5,000 pieces, against one of 500",
        commands=["benchmarks/intake.py"],
    ),
    "labels": Benchmark(
        description="the labeller's confusion matrices",
        commands=["benchmarks/labels.py"],
        environment=ONE_THREAD,
    ),
    "learning": Benchmark(
        description="a tiny model's reward on unseen tasks, before and after it is trained on transcripts",
        commands=["-m benchmarks.training.learning .tox/training"],
        environment=NO_TELEMETRY,
        packages=TRAINERS,
    ),
    "live": Benchmark(
        description="two tiny real models play through llama-server, which must be on the PATH",
        commands=["benchmarks/live/run.py .tox/models"],
        packages=["gguf", "huggingface-hub", "safetensors"],
    ),
    "live-levels": Benchmark(
        description="where three small real models stop, through llama-server, which must be on the PATH",
        commands=["benchmarks/live/levels.py .tox/models"],
        packages=["gguf", "huggingface-hub", "safetensors"],
    ),
    "loop": Benchmark(
        description="the time of the quick tests and of one mutant, against a cold import of CadQuery",
        commands=["benchmarks/maintainer_loop.py"],
    ),
    "matching": Benchmark(
        description="how well sheets are matched in generated jobs whose files are renamed and shuffled",
        commands=["benchmarks/matching.py"],
    ),
    "opinion": Benchmark(
        description="the verifier against a plain judge, on 10,000 random edits; run it again to resume",
        commands=["-m test_verifier.opinion.compare --skip 5100 --count 10000"],
        environment=ONE_THREAD,
    ),
    "other-keys": Benchmark(
        description="how many posed solids become keys, and the time of ten times the STEP or IFC pieces",
        commands=["-m benchmarks.other_keys"],
        environment=ONE_THREAD,
    ),
    "properties": Benchmark(
        description="the verifier's properties, on ten times as many pieces, drawn afresh",
        commands=["-m pytest -n auto --hypothesis-profile=long test_verifier/test_properties.py"],
    ),
    "readback": Benchmark(
        description="how many of 1,000 unseen drawings can be read back; --family says whose",
        commands=["benchmarks/readback.py"],
        environment=ONE_THREAD,
    ),
    "reports": Benchmark(
        description="the tables of 10,000 episodes against a cold import of CadQuery, and their growth",
        commands=["benchmarks/reports.py"],
    ),
    "rewards": Benchmark(
        description="the reward function's rate against fresh processes and on two cores, and its memory",
        commands=["benchmarks/rewards.py"],
    ),
    "speed": Benchmark(
        description="the verifier's time on every headline task and mutant, against the kernel's floor",
        commands=["benchmarks/verifier_speed.py"],
    ),
    "takeoff": Benchmark(
        description="how a takeoff's grading and its folder grow with its pieces, and its use of cores",
        commands=["benchmarks/takeoff.py"],
        environment=ONE_THREAD,
    ),
    "tokens": Benchmark(
        description="how many right answers fit in a trainer's length, and the schemas that it reads",
        commands=["-m benchmarks.training.tokens .tox/training"],
        environment=NO_TELEMETRY,
        packages=TRAINERS,
    ),
    "verifiers": Benchmark(
        description="verifiers plays exported rows against a stand-in model, and must give our rewards",
        commands=["-m benchmarks.trainers.launch verifiers"],
    ),
    "verl": Benchmark(
        description="verl's own dataset and reward managers on an export, which must give our rewards",
        commands=["-m benchmarks.trainers.launch verl"],
    ),
}


def run(benchmark: Benchmark, arguments: list[str], *, install: bool) -> int:
    """Run a benchmark's commands until one fails, and return the status of the last."""
    commands = [[*command.split(), *arguments] for command in benchmark.commands]
    if install and benchmark.packages:
        commands.insert(0, ["-m", "pip", "install", "-q", *benchmark.packages])
    for command in commands:
        print("python", *command, flush=True)
        status = subprocess.call([sys.executable, *command], cwd=ROOT, env=os.environ | benchmark.environment)
        if status:
            return status
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", action="store_true", help="first install any packages that it needs")
    parser.add_argument("name", nargs="?", choices=BENCHMARKS, metavar="NAME")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the benchmark")
    options = parser.parse_args()
    if options.name is None:
        for name, benchmark in BENCHMARKS.items():
            print(f"{name:<12}{benchmark.description}")
        return 0
    benchmark = BENCHMARKS[options.name]
    if options.arguments and len(benchmark.commands) > 1:
        parser.error(f"{options.name} takes no arguments")
    return run(benchmark, options.arguments, install=options.install)


if __name__ == "__main__":
    sys.exit(main())
