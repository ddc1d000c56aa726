"""A family of tasks is one class. The runner, the report, training and the commands know nothing else."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steelenv.contract.labels import Label, Mode
from steelenv.contract.scripts import Call, Mutant, Script, TrialSet
from steelenv.contract.shell_forms import ShellForm
from steelenv.contract.task_folders import HEADER, read_header, read_task
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import BUDGET, Attempt
from steelenv.contract.verdicts import PieceCount, Verdict
from steelenv.errors import InputError
from steelenv.records import Record
from steelenv.sandbox.client import Sandbox

if TYPE_CHECKING:
    from steelenv.jobs.project import Project


@dataclass(frozen=True)
class Depiction:
    """A depiction is a file that shows a task's key."""

    content: bytes
    fault: str = ""
    """It says what of the key the file does not give, if there is anything."""


class Family(ABC):
    """A family holds no state. Each method works from the task's files, wherever they came from.

    A subclass sets `name`, `version`, `tiers` and `checks`, and writes the abstract methods. The rest is
    optional.
    """

    name: str
    """It is also the name of its entry point."""
    version: int
    """It rises when a change to the prompts, the tools or the grader changes what a score means."""
    tiers: Sequence[Tier]
    checks: Sequence[str]
    """These are the names that its verdicts' checks may have."""
    gates: Sequence[str] = ()
    """These are the names of the conditions without which a submission is not scored."""
    empty_gate: str | None = None
    """This is the gate, if there is one, that only an empty submission fails."""

    key_files: Sequence[str] = ("key.json",)
    """These patterns match the names of a task's key. A task has at least one file of the first."""
    note_files: Sequence[str] = ()
    """These patterns match the names of a task's notes."""
    given_files: Sequence[str] = ("*",)
    """These patterns match the names of the files that a task is given, among those that are left."""

    programs: Sequence[str] = ()
    """These are the modules that its tools and its grader call in the sandbox, which are started early."""
    position: int = 100
    """Families are listed by this number, and then by name."""

    def tier_named(self, name: str) -> Tier:
        for tier in self.tiers:
            if tier.name == name:
                return tier
        known = ", ".join(tier.name for tier in self.tiers)
        raise InputError(f"there is no tier {name!r}; choose from {known}")

    # Making tasks

    @abstractmethod
    def frozen_tasks(self) -> Sequence[Task]:
        """Return the benchmark's own tasks, which are the same in every release of one `version`."""

    @abstractmethod
    def generate(self, tiers: Collection[str], seed: int) -> Iterator[Task]:
        """Yield fresh `train` tasks of these tiers without end. The same arguments give the same tasks."""

    def make_task(self, tier: Tier, level: int, seed: int) -> Task:
        """Return a fresh task of one of the tier's levels. The same arguments give the same task.

        The seed is a hash of 128 bits, and no file may show it or anything from which it follows. The caller
        sets the task's id, level and split, and tries its oracle. A tier of one level needs no more than
        `generate`.
        """
        return next(self.generate([tier.name], seed))

    def size(self, task: Task) -> int | None:
        """Return how many of its tier's units of work the task has, by its key. None means not known."""
        return 1

    def fairness_faults(self, task: Task, sandbox: Sandbox) -> Sequence[str]:
        """Return what the key holds that the given files do not show. It may be slow."""
        return ()

    def fixture_tasks(self) -> Sequence[Task]:
        """Return the tasks that are in no list, but that a command finds by their ids."""
        return ()

    def project_tasks(self, project: "Project") -> Sequence[Task]:
        """Return the tasks that a user's own folder gives."""
        return ()

    def project_remarks(self, project: "Project") -> Sequence[str]:
        """Return a line for each of a user's pieces that gives fewer tasks than it might, with the reason."""
        return ()

    def require_usable(self, task: Task, sandbox: Sandbox) -> None:  # noqa: B027
        """Raise `InputError` for a user's task that cannot be played, where only the sandbox can tell."""

    def task_of_file(self, path: Path) -> Task | None:
        """Return the task whose key that file is, or None if it is no key of this family's."""
        if not (path.match(self.key_files[0]) and (path.parent / HEADER).is_file()):
            return None
        header = read_header(path.parent)
        return read_task(path.parent, header) if header.family == self.name else None

    def pieces(self, task: Task) -> tuple[Any, ...]:
        """Return what `task.pieces` gives."""
        return ()

    options: Collection[str] = ()
    """These name the flags that change how its tasks are graded, among `tier`, `penalty` and `touch`."""

    def with_options(self, task: Task, options: Mapping[str, Any]) -> Task:
        """Return the task as it is with these values of its `options`."""
        return task

    # Playing and grading

    def budget(self, task: Task) -> int:
        """Return the number of calls that the task's episode has, unless its user gives another."""
        return BUDGET

    def least_budget(self, task: Task) -> int:
        """Return the fewest calls with which all of the task can be seen. A smaller budget is refused."""
        return 1

    @abstractmethod
    def prompt(self, task: Task, budget: int) -> str:
        """Return what the agent is told. `budget` is its number of calls."""

    def needs_pictures(self, task: Task) -> bool:
        """Return False only if the prompt and the tools' text tell all that the task's key depends on.

        A run with no pictures takes only such tasks, and offers none of the tools that `draws`. A run with
        small pictures gives more calls to the others.
        """
        return True

    def prompt_without_pictures(self, task: Task, budget: int) -> str:
        """Return the prompt of a task that needs no picture. It must name no tool that `draws`."""
        return self.prompt(task, budget)

    @abstractmethod
    def open(self, task: Task, sandbox: Sandbox, submission: Files) -> Attempt:
        """Return an attempt that goes on from the submission, which is empty at the start."""

    @abstractmethod
    def grade(self, task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
        """Grade a submission, which may be empty, against the task's key.

        A fault that is not the agent's raises `HarnessError`.
        """

    @abstractmethod
    def read_answer(
        self, task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None = None
    ) -> Files:
        """Return the submission that an answer makes with no episode: a model's text, or a user's file.

        Text that makes no sense gives a submission that scores 0. A file that cannot be used raises
        `InputError`. `seconds` is the processor time for any script, if the user has set one.
        """

    def handout(self, task: Task, sandbox: Sandbox) -> Files:
        """Return the files that `steelenv show` writes: the given ones, and any that the tools offer."""
        return task.given

    def draw_sheet(self, task: Task, is_metric: bool | None) -> Depiction:
        """Return the PDF that `steelenv draw` writes of the task's key. None leaves the units open."""
        raise InputError(f"the {self.name} family draws no keys")

    def draw_solid(self, task: Task, sandbox: Sandbox) -> Depiction:
        """Return the STEP file that `steelenv draw` writes of the task's key."""
        raise InputError(f"the {self.name} family draws no keys")

    # Testing itself

    @abstractmethod
    def oracle(self, task: Task, sandbox: Sandbox) -> Script:
        """Return the agent that solves the task through its tools."""

    @abstractmethod
    def oracle_answer(self, task: Task, sandbox: Sandbox) -> str:
        """Return an answer that `read_answer` takes, and that is solved."""

    @abstractmethod
    def mutant_names(self) -> Collection[str]:
        """Return the names of its mutants."""

    @abstractmethod
    def mutant(self, name: str, task: Task) -> Mutant | None:
        """Return one of its mutants, or None if that does not apply to the task."""

    def flawed(self, task: Task, sandbox: Sandbox, chance: float, rng: random.Random) -> Script:
        """Return the oracle with each unit of work spoiled by that chance, so that it fails if any is.

        Unless a family can spoil one unit, the agent does nothing at all whenever any would be.
        """
        if any(rng.random() < chance for _ in range(task.size or 1)):
            return lambda _: []
        return self.oracle(task, sandbox)

    baselines: Collection[str] = ()
    """These name any further scripted agents, which `--steelenv-model` then takes."""

    def baseline(self, name: str, task: Task) -> Script:
        """Return one of its `baselines`."""
        raise NotImplementedError

    def trials(self, tasks: Sequence[Task]) -> TrialSet | None:
        """Return its own tests of a user's tasks. With None, each task's oracle is played."""
        return None

    # Explaining a failure

    modes: Collection[Mode] = ()
    labeller: int = 1
    """It rises when a label or a picture would come out otherwise, so that runs' kept ones are made again."""

    def states_conventions(self, level: int | None) -> bool:
        """Return whether a task's prompt states the conventions of the modes that are `is_unstated`."""
        return level is not None

    def explain(self, task: Task, sandbox: Sandbox, submission: Files, calls: Sequence[Record]) -> Label:
        """Say why a submission failed. `calls` are the transcript's, if the submission is empty."""
        return Label(evidence=f"the {self.name} family explains no failure")

    def picture_task(self, task: Task, sandbox: Sandbox) -> Files:
        """Return PNG or SVG pictures for a report. One that has the stem of a key's name shows that key."""
        return {}

    def picture_submission(self, task: Task, sandbox: Sandbox, submission: Files) -> Files:
        """Return PNG or SVG pictures of a submission against the key."""
        return {}

    def count_pieces(self, verdict: Verdict, size: int | None) -> PieceCount:
        """Return how many pieces a verdict judges, and how many are wrong. A whole task counts as one."""
        judged = list((verdict.verdicts or {}).values()) or [verdict]
        return PieceCount(total=len(judged), wrong=sum(1 for each in judged if not each.solved))

    def cluster(self, task_id: str, marks: Sequence[str]) -> str:
        """Return a name that is shared by tasks which stand or fall together. A report counts them as one.

        `marks` are those of the verdict's pieces, if it has several.
        """
        return task_id

    # Exporting

    def first_looks(self, task: Task, sandbox: Sandbox) -> Sequence[Call]:
        """Return the calls that show what the oracle knows from the key. A transcript starts with them."""
        return ()

    def is_like_frozen(self, task: Task) -> bool:
        """Return whether a task of a user's job would give a frozen one away. An export leaves it out."""
        return False

    # For an agent that has a shell

    has_shell_form: bool = False
    """Whether its tasks can be posed as files, and answered with one script. A dialogue cannot."""

    def shell_form(self, task: Task, sandbox: Sandbox) -> ShellForm:
        """Return the task as it is posed with none of its tools. `oracle_answer` must be such a script."""
        raise NotImplementedError

    deliverables: Sequence[str] = ()
    """These name the files that such an agent may leave in its folder, where its script would write them."""

    def read_shell_answer(self, task: Task, sandbox: Sandbox, script: Path | None, left: Files) -> Files:
        """Return the submission that an agent's script makes, with those `deliverables` that it has left."""
        return self.read_answer(task, sandbox, script) if script else {}

    # Exporting without tools, for the tiers that are `is_single_turn`

    def single_turn_prompt(self, task: Task) -> str:
        """Return the prompt for a model that has the drawing's pages as pictures, and no tools."""
        raise NotImplementedError

    def export_key(self, task: Task) -> Record:
        """Return all that it takes to grade the task, as JSON with a `format` and the `family`."""
        raise NotImplementedError

    def import_key(self, record: Record) -> Task:
        """Return the task of what `export_key` gave."""
        raise InputError(f"the {self.name} family exports no keys")
