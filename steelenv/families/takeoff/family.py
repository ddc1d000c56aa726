"""The takeoff family: the agent builds every piece of a job, and each is graded against its NC1 file."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

from steelenv.cad import builds, pieces
from steelenv.contract.family import Family
from steelenv.contract.labels import Label
from steelenv.contract.scripts import Call, Mutant, Script
from steelenv.contract.shell_forms import ShellForm
from steelenv.contract.tasks import DRAWING, Files, Task, fresh_id
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt
from steelenv.contract.verdicts import Verdict
from steelenv.families.modelling.failures.modes import MODES
from steelenv.families.modelling.files import CONTEXT, KEYS, read_context, read_pieces
from steelenv.families.modelling.shapes import SECTIONS, section_lookups, sections_file
from steelenv.families.takeoff import (
    answers,
    budgets,
    explain,
    files,
    folders,
    grade,
    prompts,
    scripts,
    seeded,
)
from steelenv.families.takeoff.attempt import TakeoffAttempt
from steelenv.families.takeoff.listings import places
from steelenv.families.takeoff.mutants import MUTANTS
from steelenv.jobs.project import Project
from steelenv.pages.looks import legible_looks
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.steel.piece import Piece
from steelenv.verifier.results import CHECKS, GATES

_SIZE_WITHOUT_A_LEVEL = 4
"""`generate` is given no level, so it makes jobs that are quick to draw and to grade."""
_SEED_BITS = 128


class Takeoff(Family):
    name = files.FAMILY
    version = files.VERSION
    tiers = (files.TIER,)
    checks = (grade.NONE_MISSING, grade.NONE_WRONG, *CHECKS)
    gates = GATES
    empty_gate = grade.MISSING_GATE
    key_files = (KEYS,)
    note_files = (files.PLANS, CONTEXT)
    given_files = (DRAWING, files.INDEX)
    programs = (builds.PROGRAM, pieces.PROGRAM)
    position = 5
    has_shell_form = True
    modes = tuple(MODES.values())

    def frozen_tasks(self) -> Sequence[Task]:
        return seeded.frozen_tasks()

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        rng = random.Random(f"takeoffs {seed}")
        for number in count():
            job = seeded.SeededSet(seed=rng.getrandbits(_SEED_BITS), size=_SIZE_WITHOUT_A_LEVEL)
            yield job.task(fresh_id(seed, number, files.TIER.name), "train")

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        job = seeded.SeededSet(seed=seed, size=tier.size_at(level))
        return job.task(fresh_id(seed, level, tier.name), "train")

    def size(self, task: Task) -> int:
        return len(task.key)

    def fairness_faults(self, task: Task, sandbox: Sandbox) -> Sequence[str]:
        from steelenv.families.takeoff.fairness import fairness_faults

        return fairness_faults(task, sandbox)

    def project_tasks(self, project: Project) -> Sequence[Task]:
        return list(folders.project_tasks(project))

    def pieces(self, task: Task) -> tuple[Piece, ...]:
        return read_pieces(task)

    def budget(self, task: Task) -> int:
        return budgets.budget(files.read_index(task))

    def least_budget(self, task: Task) -> int:
        return budgets.least_budget(files.read_index(task))

    def prompt(self, task: Task, budget: int) -> str:
        return prompts.prompt(files.read_index(task), budget, read_context(task).is_metric)

    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        return TakeoffAttempt(task, sandbox, submission)

    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        return grade.grade(task, sandbox, submission)

    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        return answers.read_answer({piece.mark for piece in read_pieces(task)}, sandbox, answer, seconds)

    def first_looks(self, task: Task, sandbox: Sandbox) -> Sequence[Call]:
        return [*legible_looks(sandbox, task), *section_lookups(read_pieces(task))]

    def is_like_frozen(self, task: Task) -> bool:
        return any(seeded.gives_frozen_task_away(piece) for piece in read_pieces(task))

    def shell_form(self, task: Task, sandbox: Sandbox) -> ShellForm:
        index = files.read_index(task)
        marks = "".join(f"{line}\n" for line in places(index, index.pages))
        sizes = sections_file(piece.section for piece in read_pieces(task))
        sizes = sizes or {SECTIONS: b"This job has no rolled section.\n"}
        return ShellForm(
            prompt=prompts.shell_prompt(index, read_context(task).is_metric),
            files={DRAWING: task.given[DRAWING], prompts.MARKS: marks.encode(), **sizes},
        )

    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        return scripts.oracle(task)

    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        return answers.answer_of(scripts.batches(scripts.right_sources(task)))

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        return scripts.flawed(task, chance, rng)

    def mutant_names(self) -> Collection[str]:
        return list(MUTANTS)

    def mutant(self, name: str, task: Task) -> Mutant | None:
        return MUTANTS[name](task)

    def states_conventions(self, level: int | None) -> bool:
        return True

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        return explain.explain(task, sandbox, submission, calls)

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        return explain.picture_task(task, sandbox)

    def picture_submission(self, task: Task, sandbox: Sandbox, submission: Files) -> Files:
        return explain.picture_submission(task, sandbox, submission)
