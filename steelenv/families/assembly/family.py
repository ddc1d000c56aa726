"""The assembly family: the agent is given the pieces, and must put each in its place."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from steelenv.cad import builds
from steelenv.cad.answers import label_failed_answer, source_of, why_unbuilt
from steelenv.cad.builds import SOLID, UNINSPECTED, BuildError
from steelenv.cad.modes import label_unbuilt
from steelenv.contract.answers import answer_fault, failed_answer
from steelenv.contract.family import Family
from steelenv.contract.labels import Label
from steelenv.contract.scripts import Call, Mutant, Script
from steelenv.contract.shell_forms import ShellForm
from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt
from steelenv.contract.verdicts import PieceCount, Verdict
from steelenv.errors import HarnessError
from steelenv.families.assembly import budgets, folders, sandboxed
from steelenv.families.assembly.attempt import AssemblyAttempt, AttemptInLots
from steelenv.families.assembly.contacts.verdict import CHECKS, GATES, stopped_verdict
from steelenv.families.assembly.frozen import frozen_sources
from steelenv.families.assembly.keys import KEY, REFERENCE, SUBJECT, read_key
from steelenv.families.assembly.lots import builds_in
from steelenv.families.assembly.modes import MODES
from steelenv.families.assembly.mutants import MUTANTS
from steelenv.families.assembly.prompts import prompt, prompt_without_pictures, shell_prompt
from steelenv.families.assembly.scripts import placing_calls, placing_code, spoiled
from steelenv.families.assembly.solids import cached_solids
from steelenv.families.assembly.tiers import FAMILY, TIERS, VERSION
from steelenv.jobs.project import Project
from steelenv.nc1.reader import parse_nc1
from steelenv.pages.looks import legible_looks
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import Caps
from steelenv.steel.piece import Piece

_PIECE_CHECKS = ("right_pieces", "in_place")
"""These checks count pieces, and the others count pairs."""


class Assembling(Family):
    name = FAMILY
    version = VERSION
    tiers = tuple(TIERS.values())
    checks = CHECKS
    gates = GATES
    empty_gate = "builds"
    key_files = (KEY, REFERENCE)
    note_files = (SUBJECT,)
    given_files = (DRAWING,)
    programs = (builds.PROGRAM, sandboxed.PROGRAM)
    position = 2
    options = ("penalty", "touch")
    modes = MODES
    labeller = 2
    has_shell_form = True

    def frozen_tasks(self) -> Sequence[Task]:
        return _frozen_tasks()

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        from steelenv.families.assembly.fresh import fresh_tasks

        return fresh_tasks(tiers, seed)

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        from steelenv.families.assembly.fresh import fresh_task

        return fresh_task(TIERS[tier.name], level, seed)

    def size(self, task: Task) -> int | None:
        return read_key(task).size or None

    def fairness_faults(self, task: Task, sandbox: Sandbox) -> Sequence[str]:
        from steelenv.families.assembly.fairness.check import read_back_faults

        return read_back_faults(task, sandbox)

    def project_tasks(self, project: Project) -> Sequence[Task]:
        return folders.project_tasks(project)

    def require_usable(self, task: Task, sandbox: Sandbox) -> None:
        cached_solids(read_key(task), sandbox)

    def task_of_file(self, path: Path) -> Task | None:
        return folders.task_of_file(path)

    def pieces(self, task: Task) -> tuple[Piece, ...]:
        """Return each different piece. A user's own assembly has none, since it has no NC1 files."""
        return tuple(parse_nc1(text.encode()) for text in read_key(task).pieces.values())

    def with_options(self, task: Task, options: Mapping[str, Any]) -> Task:
        return replace(task, make_key=partial(_key_with_rules, task, dict(options)))

    def budget(self, task: Task) -> int:
        return budgets.budget(read_key(task))

    def least_budget(self, task: Task) -> int:
        return budgets.least_budget(read_key(task))

    def prompt(self, task: Task, budget: int) -> str:
        return prompt(TIERS[task.tier], read_key(task), budget)

    def needs_pictures(self, task: Task) -> bool:
        """Only the first level needs none, since its prompt tells the move."""
        terms = read_key(task).terms
        return not (terms and terms.tells_move)

    def prompt_without_pictures(self, task: Task, budget: int) -> str:
        return prompt_without_pictures(TIERS[task.tier], read_key(task), budget)

    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        if read_key(task).takes_lots:
            return AttemptInLots(task, sandbox, submission)
        return AssemblyAttempt(task, sandbox, submission)

    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        key = read_key(task)
        if breps := builds_in(submission):
            return sandboxed.grade(sandbox, key, breps)
        if UNINSPECTED not in submission:
            return stopped_verdict("builds", answer_fault(submission) or "no build gave a solid")
        try:
            return sandboxed.grade(sandbox, key, [submission[UNINSPECTED]])
        except HarnessError:
            # The fault is ours only if an episode would have taken these solids.
            try:
                sandboxed.inspect(sandbox, key, [submission[UNINSPECTED]])
            except BuildError as error:
                return stopped_verdict("builds", str(error))
            raise

    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        key = read_key(task)
        caps = sandboxed.script_caps(key, seconds or Caps.seconds)
        try:
            built = builds.build_solids(sandbox, source_of(answer), caps, cached_solids(key, sandbox).files)
        except BuildError as error:
            return failed_answer(why_unbuilt(answer, error))
        return {UNINSPECTED: built.value}

    def handout(self, task: Task, sandbox: Sandbox) -> Files:
        key = read_key(task)
        files = dict(task.given)
        for page in range(1, sandboxed.count_parts_pages(sandbox, key) + 1):
            files[f"parts-{page}.png"] = sandboxed.draw_parts_page(sandbox, key, page)
        for name, path in cached_solids(key, sandbox).files.items():
            files[name] = path.read_bytes()
        return files

    def shell_form(self, task: Task, sandbox: Sandbox) -> ShellForm:
        key = read_key(task)
        return ShellForm(
            prompt=shell_prompt(TIERS[task.tier], key),
            files=self.handout(task, sandbox),
            caps=sandboxed.script_caps(key),
            beside_script="the STEP files that you were given",
        )

    def first_looks(self, task: Task, sandbox: Sandbox) -> Sequence[Call]:
        pages = range(1, budgets.parts_pages(read_key(task)) + 1)
        parts = [("read_parts_sheet", {"page": page}) for page in pages]
        return [*legible_looks(sandbox, task, budgets.PIXELS_PER_POINT), *parts]

    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        key = read_key(task)
        return lambda _: placing_calls(key, key.placed or cached_solids(key, sandbox).placed)

    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        key = read_key(task)
        return placing_code(key.placed or cached_solids(key, sandbox).placed)

    def mutant_names(self) -> Collection[str]:
        return MUTANTS.keys()

    def mutant(self, name: str, task: Task) -> Mutant | None:
        placed = MUTANTS[name].placed(read_key(task))
        if not placed:
            return None
        calls = placing_calls(read_key(task), placed)
        return Mutant(script=lambda _: calls, fails=MUTANTS[name].fails)

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        key = read_key(task)
        if not key.placed:  # A user's own assembly has no places, and so none to move a piece from.
            return super().flawed(task, sandbox, chance, rng)
        calls = placing_calls(key, spoiled(key, chance, rng))
        return lambda _: calls

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        submission = _inspected(task, sandbox, submission)
        if fault := answer_fault(submission):
            return label_failed_answer(fault)
        if not (breps := builds_in(submission)):
            return label_unbuilt(calls)
        return sandboxed.label(sandbox, read_key(task), breps)

    def count_pieces(self, verdict: Verdict, size: int | None) -> PieceCount:
        """Count as wrong each piece that is left out, spare or out of place, and all of them at a gate."""
        if size is None:
            return super().count_pieces(verdict, size)
        if verdict.solved or verdict.gate:
            return PieceCount(total=size, wrong=0 if verdict.solved else size)
        counted = (check.measured or 0 for name, check in verdict.checks.items() if name in _PIECE_CHECKS)
        # A gap or an overlap can fail a build in which every piece is within its limit.
        return PieceCount(total=size, wrong=min(max(round(sum(counted)), 1), size))

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        key = read_key(task)
        return {
            "key.png": sandboxed.draw_reference(sandbox, key),
            "page-parts.png": sandboxed.draw_parts_page(sandbox, key, 1),
        }

    def picture_submission(self, task: Task, sandbox: Sandbox, submission: Files) -> Files:
        if not (breps := builds_in(_inspected(task, sandbox, submission))):
            return {}
        return sandboxed.draw_overlays(sandbox, read_key(task), breps)


@cache
def _frozen_tasks() -> tuple[Task, ...]:
    return tuple(source.task(task_id, "test") for task_id, source in frozen_sources().items())


def _inspected(task: Task, sandbox: Sandbox, submission: Files) -> Files:
    """Return the submission once an answer's solids have been inspected, as an episode's always are."""
    if UNINSPECTED not in submission:
        return submission
    try:
        sandboxed.inspect(sandbox, read_key(task), [submission[UNINSPECTED]])
    except BuildError as error:
        return failed_answer(str(error))
    return {SOLID: submission[UNINSPECTED]}


def _key_with_rules(task: Task, rules: Mapping[str, Any]) -> Files:
    key = read_key(task)
    return replace(key, rules=replace(key.rules, **rules)).as_files()
