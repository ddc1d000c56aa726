"""The design family: the agent designs a floor's shear connections at the least safe cost."""

import random
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from steelenv.cad import pieces
from steelenv.contract.family import Family
from steelenv.contract.labels import Label
from steelenv.contract.scripts import Call, Mutant, Script
from steelenv.contract.shell_forms import ShellForm
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt
from steelenv.contract.verdicts import Verdict
from steelenv.families.design import budgets, deliverables, submissions, tasks, workspace
from steelenv.families.design.attempt import DesignAttempt
from steelenv.families.design.flaws import flawed_design
from steelenv.families.design.grade import CHECKS, GATE
from steelenv.families.design.keys import KEY, read_key
from steelenv.families.design.modes import MODES, label
from steelenv.families.design.mutants import EVERY_MUTANT
from steelenv.families.design.papers.folder import PLAN
from steelenv.families.design.prompts import prompt, shell_prompt
from steelenv.families.design.scripts import Answer
from steelenv.families.design.worksheets import claimed_loads
from steelenv.pages import tool as pages
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.spreadsheets import TableError
from steelenv.steel.piece import Piece

_PAPERS_AS_TEXT = ("*.pdf", "*.eml", "*.csv", "*.xlsx")


class Designing(Family):
    name = tasks.FAMILY
    version = tasks.VERSION
    tiers = (tasks.TIER,)
    checks = CHECKS
    gates = (GATE,)
    key_files = (KEY,)
    programs = (workspace.PROGRAM, deliverables.PROGRAM, pieces.PROGRAM, pages.PROGRAM)
    position = 3
    modes = MODES
    labeller = 2
    has_shell_form = True
    deliverables = submissions.DELIVERABLES

    def frozen_tasks(self) -> Sequence[Task]:
        return tasks.TASKS.frozen()

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        return tasks.fresh_tasks(seed)

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        return tasks.level_task(level, seed)

    def size(self, task: Task) -> int:
        return len(read_key(task).scope)

    def task_of_file(self, path: Path) -> Task | None:
        return tasks.TASKS.of_file(path)

    def pieces(self, task: Task) -> tuple[Piece, ...]:
        """Return the pieces of the optimum."""
        from steelenv.families.design.pieces import pieces_of

        key = read_key(task)
        return tuple(pieces_of(key, key.optimum))

    def budget(self, task: Task) -> int:
        return budgets.budget(read_key(task))

    def least_budget(self, task: Task) -> int:
        return budgets.least_budget(read_key(task))

    def prompt(self, task: Task, budget: int) -> str:
        return prompt(read_key(task), budget)

    def needs_pictures(self, task: Task) -> bool:
        """Only the plan is a drawing, and all that it shows is also in a DXF file or in tables."""
        return False

    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        return DesignAttempt(task, sandbox, submission)

    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        return submissions.grade(task, sandbox, submission)

    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        read_key(task)  # A damaged key is named before anything is run.
        return submissions.read_answer(task, sandbox, answer, seconds)

    def first_looks(self, task: Task, sandbox: Sandbox) -> Sequence[Call]:
        """The criteria, the RFIs and the tables are read as text. The first levels have no papers."""
        if not task.given:
            return ()
        return [("list_files", {}), *DesignAttempt(task, sandbox, {}).reads_of(_PAPERS_AS_TEXT)]

    def shell_form(self, task: Task, sandbox: Sandbox) -> ShellForm:
        """The papers keep their words, since `read_files` gives those too."""
        return ShellForm(
            prompt=shell_prompt(read_key(task)),
            files=task.given,
            caps=workspace.CAPS,
            beside_script="the project's files" if task.given else "",
        )

    def read_shell_answer(self, task: Task, sandbox: Sandbox, script: Path | None, left: Files) -> Files:
        read_key(task)  # A damaged key is named before anything is run.
        return submissions.read_shell_answer(task, sandbox, script, left)

    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        key = read_key(task)
        return Answer(key.optimum).script(key)

    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        key = read_key(task)
        return Answer(key.optimum).source(key)

    def mutant_names(self) -> Collection[str]:
        return EVERY_MUTANT.keys()

    def mutant(self, name: str, task: Task) -> Mutant | None:
        key, mutant = read_key(task), EVERY_MUTANT[name]
        answer = mutant.answer_to(key)
        if answer is None:
            return None
        return Mutant(script=answer.script(key), fails=mutant.fails_on(key))

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        key = read_key(task)
        return Answer(flawed_design(key, chance, rng)).script(key)

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        try:
            claimed = claimed_loads(deliverables.workbook_in(sandbox, submission))
        except TableError:
            claimed = {}
        return label(read_key(task), self.grade(task, sandbox, submission), claimed)

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        plan = task.given.get(PLAN)
        picture = plan and pages.draw_page(sandbox, plan, task.place_of(PLAN), page=1).picture
        return {"design.png": picture} if picture else {}
