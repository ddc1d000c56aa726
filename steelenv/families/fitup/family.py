"""The fit-up family: a beam does not fit, and the agent must find why and put it right."""

import random
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from steelenv.contract.answers import answer_fault, failed_answer, require_file
from steelenv.contract.family import Family
from steelenv.contract.labels import Label
from steelenv.contract.scripts import Mutant, Script
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError
from steelenv.families.fitup import tasks
from steelenv.families.fitup.actions import ACTIONS, format_actions
from steelenv.families.fitup.attempt import SiteAttempt
from steelenv.families.fitup.flawed import spoiled
from steelenv.families.fitup.grade import CHECKS, GATE, grade_site, ungraded
from steelenv.families.fitup.keys import KEY, MOST_BYTES
from steelenv.families.fitup.modes import MODES, label, masked_label
from steelenv.families.fitup.mutants import MUTANTS
from steelenv.families.fitup.scenes import scene_of
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox


class FittingUp(Family):
    """Nothing of the agent's is ever run, so this family needs no sandbox."""

    name = tasks.FAMILY
    version = tasks.VERSION
    tiers = (tasks.TIER,)
    checks = CHECKS
    gates = (GATE,)
    key_files = (KEY,)
    position = 4
    modes = MODES
    labeller = 2

    def frozen_tasks(self) -> Sequence[Task]:
        return tasks.TASKS.frozen()

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        return tasks.fresh_tasks(seed)

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        return tasks.task_at(level, seed)

    def size(self, task: Task) -> int:
        return scene_of(task).pieces.size

    def task_of_file(self, path: Path) -> Task | None:
        return tasks.TASKS.of_file(path)

    def budget(self, task: Task) -> int:
        return scene_of(task).budget

    def least_budget(self, task: Task) -> int:
        return scene_of(task).least_budget

    def prompt(self, task: Task, budget: int) -> str:
        return scene_of(task).prompt(budget)

    def needs_pictures(self, task: Task) -> bool:
        """The one picture is a sketch of the drawing, whose text has every size."""
        return False

    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        return _attempt(task, submission)

    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        if fault := answer_fault(submission):
            return ungraded(scene_of(task).key, fault)
        return grade_site(_attempt(task, submission).site)

    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        """An answer is a list of actions, as JSON."""
        site = _attempt(task, {}).site
        if isinstance(answer, Path):
            submission = {ACTIONS: require_file(answer, MOST_BYTES).read_bytes()}
            site.replay(submission, str(answer))
            return submission
        submission = {ACTIONS: answer.encode(errors="replace")}
        try:
            site.replay(submission)
        except InputError as error:
            return failed_answer(str(error))
        return submission

    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        return scene_of(task).expert

    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        return format_actions(scene_of(task).expert_actions())

    def mutant_names(self) -> Collection[str]:
        return MUTANTS.keys()

    def mutant(self, name: str, task: Task) -> Mutant | None:
        scene = scene_of(task)
        actions = scene.mutant(name)
        if actions is None:
            return None
        return Mutant(script=lambda _: scene.calls(actions), fails=MUTANTS[name].fails or frozenset())

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        scene = scene_of(task)
        actions = spoiled(scene.expert_actions(), scene.pieces, chance, rng)
        return lambda _: scene.calls(actions)

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        verdict = self.grade(task, sandbox, submission)
        if verdict.gate:
            return label(verdict)
        return masked_label(_attempt(task, submission).site, scene_of(task).masked()) or label(verdict)

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        return {"fitup.png": scene_of(task).sketch(_attempt(task, {}).site, "As found")}

    def picture_submission(self, task: Task, sandbox: Sandbox, submission: Files) -> Files:
        return {"left.png": scene_of(task).sketch(_attempt(task, submission).site, "As left")}


def _attempt(task: Task, submission: Files) -> SiteAttempt:
    """Return an attempt that has taken a submission's actions."""
    attempt = scene_of(task).attempt()
    attempt.site.replay(submission)
    return attempt
