"""The modelling family: the agent builds a piece in CadQuery, and is graded against its NC1 file."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from steelenv.cad import builds, pieces
from steelenv.contract.family import Depiction, Family
from steelenv.contract.labels import Label
from steelenv.contract.scripts import Call, Mutant, Script, TrialSet
from steelenv.contract.shell_forms import ShellForm
from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError
from steelenv.families.modelling import budgets, explain, files, folders, grade, keys, prompts, scripts
from steelenv.families.modelling.attempt import ModellingAttempt
from steelenv.families.modelling.failures.modes import MODES
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.families.modelling.frozen import frozen_sources
from steelenv.families.modelling.shapes import section_lookups, sections_file
from steelenv.jobs.intake.ledger import NC1_SUFFIXES
from steelenv.jobs.project import Project
from steelenv.pages.looks import legible_looks
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox
from steelenv.steel.piece import Piece
from steelenv.steel.section import Section
from steelenv.steel.tiers import TIERS, tier_named
from steelenv.verifier.results import CHECKS, GATES

_OWN_SHEET_NOTE = (
    "steelenv drew this sheet from the piece's NC1 file. Every radius is printed, and every bevel and "
    "countersink must be cut. A bent plate is shown as its flat blank; model it flat."
)
_LONGEST_FILE_NAME = 200
"""A longer name is taken for no file's, since merely asking for it would raise."""


class Modelling(Family):
    name = files.FAMILY
    version = files.VERSION
    tiers = tuple(TIERS.values())
    checks = CHECKS
    gates = GATES
    empty_gate = "builds"
    key_files = (files.KEYS,)
    note_files = (files.SHOWN, files.CONTEXT, files.LEGEND)
    given_files = (DRAWING,)
    programs = (builds.PROGRAM, pieces.PROGRAM)
    position = 1
    options = ("tier",)
    baselines = tuple(scripts.BASELINES)
    modes = tuple(MODES.values())
    labeller = 3
    has_shell_form = True

    def frozen_tasks(self) -> Sequence[Task]:
        return _frozen_tasks()

    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        from steelenv.families.modelling.fresh import fresh_sources

        return (source.task() for source in fresh_sources(tiers, seed))

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        from steelenv.families.modelling.levels import level_task

        return level_task(tier_named(tier.name), level, seed)

    def size(self, task: Task) -> int:
        from steelenv.jobs.difficulty import count_holes_and_cuts

        if tier_named(task.tier).is_list:
            return len(task.key)
        return count_holes_and_cuts(files.read_pieces(task)[0])

    def fairness_faults(self, task: Task, sandbox: Sandbox) -> Sequence[str]:
        from steelenv.families.modelling.fairness.tasks import fairness_faults

        return fairness_faults(task, sandbox)

    def fixture_tasks(self) -> Sequence[Task]:
        return [source.task() for source in folders.fixture_sources()]

    def project_tasks(self, project: Project) -> Sequence[Task]:
        tasks = [source.task() for source in folders.project_sources(project)]
        return [*tasks, *folders.own_sheet_tasks(project)]

    def project_remarks(self, project: Project) -> Sequence[str]:
        return list(folders.undrawn_pieces(project))

    def task_of_file(self, path: Path) -> Task | None:
        """An NC1 file may have any name, so any file that no other family takes is read as one."""
        if path.suffix.lower() in NC1_SUFFIXES or (len(path.name) < _LONGEST_FILE_NAME and path.is_file()):
            return keys.task_of_nc1(path)
        return None

    def pieces(self, task: Task) -> tuple[Piece, ...]:
        return files.read_pieces(task)

    def with_options(self, task: Task, options: Mapping[str, Any]) -> Task:
        context = replace(files.read_context(task), limits=tier_named(options["tier"]).name)
        return replace(task, make_notes=partial(dict, {**task.notes, **files.context_note(context)}))

    def budget(self, task: Task) -> int:
        return budgets.budget(task)

    def least_budget(self, task: Task) -> int:
        return budgets.least_budget(task)

    def prompt(self, task: Task, budget: int) -> str:
        is_metric = files.read_context(task).is_metric
        prompt = prompts.prompt(files.read_pieces(task), tier_named(task.tier), budget, is_metric)
        return prompt + _ending(task, has_tools=True)

    def needs_pictures(self, task: Task) -> bool:
        return tier_named(task.tier).is_drawn

    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        return ModellingAttempt(task, sandbox, submission)

    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        return grade.grade(task, sandbox, submission)

    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        return grade.read_answer(task, sandbox, answer, seconds)

    def draw_sheet(self, task: Task, is_metric: bool | None) -> Depiction:
        from steelenv.families.modelling.depiction import sheet_of

        return sheet_of(_only_piece(task), is_metric)

    def draw_solid(self, task: Task, sandbox: Sandbox) -> Depiction:
        from steelenv.families.modelling.depiction import solid_of

        return solid_of(_only_piece(task), sandbox)

    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        return scripts.oracle(task)

    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        return scripts.right_code(files.read_pieces(task), tier_named(task.tier))

    def mutant_names(self) -> Collection[str]:
        return scripts.mutant_names()

    def mutant(self, name: str, task: Task) -> Mutant | None:
        return scripts.mutant(name, task)

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        return scripts.flawed(task, chance, rng)

    def baseline(self, name: str, task: Task) -> Script:
        return scripts.BASELINES[name](task)

    def trials(self, tasks: Sequence[Task]) -> TrialSet:
        from steelenv.families.modelling.trials import project_trials

        # A piece is tried under both kinds of limit, so its task on our sheet would only repeat its tables'.
        subjects = {self.cluster(task.id, ()) for task in tasks if task.kind != files.OWN_SHEET}
        return project_trials(
            [
                task
                for task in tasks
                if task.kind != files.OWN_SHEET or self.cluster(task.id, ()) not in subjects
            ]
        )

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        return explain.explain(task, sandbox, submission, calls)

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        return explain.picture_task(task, sandbox)

    def picture_submission(self, task: Task, sandbox: Sandbox, submission: Files) -> Files:
        return explain.picture_submission(task, sandbox, submission)

    def cluster(self, task_id: str, marks: Sequence[str]) -> str:
        """An id is JOB-SUBJECT-TIER. The tiers of one piece go together, and a list goes by its first.

        A level's task is alone in its job, and its id is JOB-TIER.
        """
        job_and_subject = task_id.rpartition("-")[0] or task_id
        if not marks:
            return job_and_subject
        job = job_and_subject.rpartition("-")[0] or job_and_subject
        return f"{job}-{marks[0]}"

    def first_looks(self, task: Task, sandbox: Sandbox) -> Sequence[Call]:
        if not tier_named(task.tier).is_drawn:
            return ()
        return [*legible_looks(sandbox, task), *section_lookups(files.read_pieces(task))]

    def is_like_frozen(self, task: Task) -> bool:
        from steelenv.families.modelling.fresh import is_fresh

        return not all(is_fresh(piece) for piece in files.read_pieces(task))

    def shell_form(self, task: Task, sandbox: Sandbox) -> ShellForm:
        tier, context = tier_named(task.tier), files.read_context(task)
        sizes = sections_file([*_sections_shown(task), *context.sections]) if tier.is_drawn else {}
        prompt = prompts.shell_prompt(files.read_pieces(task), tier, context.is_metric, bool(sizes))
        return ShellForm(prompt=prompt + _ending(task, has_tools=False), files={**task.given, **sizes})

    def single_turn_prompt(self, task: Task) -> str:
        tier, wanted = tier_named(task.tier), files.read_pieces(task)
        sections = _sections_shown(task) if tier.is_drawn else []
        prompt = prompts.single_turn_prompt(wanted, tier, sections, files.read_context(task).is_metric)
        return prompt + _ending(task, has_tools=False)

    def export_key(self, task: Task) -> Record:
        return keys.export_key(task)

    def import_key(self, record: Record) -> Task:
        return keys.import_key(record)


def _only_piece(task: Task) -> Piece:
    piece, *others = files.read_pieces(task)
    if others:
        raise InputError(f"it has {len(others) + 1} pieces, and only one can be drawn")
    return piece


def _sections_shown(task: Task) -> list[Section]:
    """Return the section of every piece on the drawing, so that a list does not say which is wanted."""
    sheet = ShownPieces.of(files.read_shown(task))
    return [piece.section for piece in (*files.read_pieces(task), *sheet.current, *sheet.superseded)]


def _ending(task: Task, has_tools: bool) -> str:
    """Return the end of a level's prompt, or an own sheet's. Other tasks leave the conventions unsaid."""
    if task.kind == files.OWN_SHEET:
        return f"\n{_OWN_SHEET_NOTE}\n"
    if task.level is None:
        return ""
    wanted, tier = files.read_pieces(task), tier_named(task.tier)
    first_step = prompts.first_step(wanted, tier, has_tools) if task.level == 1 else ""
    return prompts.conventions(wanted, tier, files.read_context(task).is_metric) + first_step


@cache
def _frozen_tasks() -> tuple[Task, ...]:
    return tuple(source.task() for source in frozen_sources())
