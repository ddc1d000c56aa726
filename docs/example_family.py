"""A whole family of tasks: the agent measures the plies of a joint, and orders a bolt of the right length."""

import json
import math
import random
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from steelenv import api

TIER = api.Tier(
    name="G1", summary="the length of a bolt, from its plies", unit="plies", sizes=(1, 2, 4, 8, 16)
)
NUT_AND_WASHER = 1.0
"""A bolt is longer than its grip by so many inches."""
STEP = 0.25
"""Bolts are made in steps of so many inches."""
ORDER = "order.txt"
WRONG_LENGTH = api.Mode(
    code="B1", name="wrong_length", cause="dimensional reasoning", definition="The bolt does not suit."
)


def make_key(seed: str, size: int) -> api.Files:
    rng = random.Random(seed)
    plies = [rng.randint(4, 24) / 16 for _ in range(size)]
    return {"key.json": json.dumps({"format": 1, "plies": plies}).encode()}


def plies_of(task: api.Task) -> list[float]:
    return list(json.loads(task.key["key.json"])["plies"])


def right_length(task: api.Task) -> float:
    return math.ceil((sum(plies_of(task)) + NUT_AND_WASHER) / STEP) * STEP


def ordering(length: float) -> api.Script:
    return lambda prompt: [("order", {"length": length})]


class Joint:
    """One attempt. All of its state is its submission."""

    def __init__(self, task: api.Task, submission: api.Files) -> None:
        self.submission = submission
        self.tools = [
            api.Tool(
                name="measure",
                description="Get each ply's thickness, in inches.",
                run=lambda: api.Reply(str(plies_of(task))),
                only_looks=True,
            ),
            api.Tool(
                name="order",
                description="Order a bolt. The last order stands.",
                run=self.order,
                properties={"length": {"type": "number"}},
                required=("length",),
            ),
        ]

    def order(self, length: float) -> api.Reply:
        self.submission = {ORDER: str(length).encode()}
        return api.Reply("It is ordered.")


class Grips(api.Family):
    name = "grips"
    version = 1
    tiers = (TIER,)
    checks = ("length",)
    modes = (WRONG_LENGTH,)

    def frozen_tasks(self) -> Sequence[api.Task]:
        return [self.task(f"joint{number}-{TIER.name}", "test", f"frozen {number}") for number in range(3)]

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[api.Task]:
        for number in count():
            yield self.task(api.fresh_id(seed, number, TIER.name), "train", f"fresh {seed} {number}")

    def make_task(self, tier: api.Tier, level: int, seed: int) -> api.Task:
        return self.task("fresh", "train", f"level {seed}", tier.size_at(level))

    def size(self, task: api.Task) -> int:
        return len(plies_of(task))

    def task(self, task_id: str, split: str, seed: str, size: int = 3) -> api.Task:
        return api.Task(
            id=task_id,
            family=self.name,
            tier=TIER.name,
            kind="joint",
            split=split,
            version=self.version,
            make_key=partial(make_key, seed, size),
        )

    def prompt(self, task: api.Task, budget: int) -> str:
        return (
            f"Order the shortest bolt that is {NUT_AND_WASHER} in longer than the joint's grip. "
            f"Bolts come in steps of {STEP} in. You have {budget} tool calls."
        )

    def needs_pictures(self, task: api.Task) -> bool:
        return False

    def open(self, task: api.Task, sandbox: api.Sandbox, submission: api.Files) -> Joint:
        return Joint(task, submission)

    def grade(self, task: api.Task, sandbox: api.Sandbox, submission: api.Files) -> api.Verdict:
        length, wanted = float(submission.get(ORDER, b"0")), right_length(task)
        faults = [] if length == wanted else [f"{length:g} in is not {wanted:g}"]
        return api.scorecard(
            reward=0 if faults else 1,
            summary=f"a bolt of {length:g} in",
            findings={"length": api.Finding(faults)},
        )

    def read_answer(
        self, task: api.Task, sandbox: api.Sandbox, answer: str | Path, seconds: int | None = None
    ) -> api.Files:
        text = answer.read_text() if isinstance(answer, Path) else answer
        try:
            return {ORDER: str(float(text)).encode()}
        except ValueError:
            return {}

    def oracle(self, task: api.Task, sandbox: api.Sandbox) -> api.Script:
        return ordering(right_length(task))

    def oracle_answer(self, task: api.Task, sandbox: api.Sandbox) -> str:
        return str(right_length(task))

    def mutant_names(self) -> Collection[str]:
        return ["one_step_short"]

    def mutant(self, name: str, task: api.Task) -> api.Mutant:
        return api.Mutant(script=ordering(right_length(task) - STEP), fails=frozenset({"length"}))

    def explain(
        self, task: api.Task, sandbox: api.Sandbox, submission: api.Files, calls: Sequence[object]
    ) -> api.Label:
        return api.Label(
            mode=WRONG_LENGTH.code, evidence=self.grade(task, sandbox, submission).checks["length"].where
        )
