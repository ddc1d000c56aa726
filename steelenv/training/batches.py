"""`grade_batch` builds and grades many answers at once."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError, InputError, printable
from steelenv.registry import Folder
from steelenv.runner.completions.replay import Rollout, submission_of
from steelenv.sandbox.client import cores, shared_sandbox
from steelenv.training.fresh import with_its_files
from steelenv.training.keys import task_of, tasks_by_id
from steelenv.training.pool import Pool, sandbox_of

Result = Verdict | InputError | HarnessError


class _Sample(NamedTuple):
    task: Task
    answer: str | Rollout

    @property
    def identity(self) -> tuple[int, str | Rollout]:
        """Return what equal samples share. Equality will not do, since it compares only tasks' headers."""
        return id(self.task), self.answer

    @property
    def script_length(self) -> int:
        return len(self.answer.script if isinstance(self.answer, Rollout) else self.answer)


def grade_batch(
    samples: Iterable[tuple[Task | str, str | Rollout]],
    *,
    project: Folder | None = None,
    sandbox: str = "full",
    seconds: int | None = None,
    pool: Pool | None = None,
) -> list[Result]:
    """Return the verdict on each (task, code), in order. A task may be given by its id or its exported key.

    A sample that cannot be graded, through no fault of its code, has the error in place of a verdict.
    """
    if seconds is not None and (not isinstance(seconds, int) or seconds < 1):
        raise InputError(f"seconds must be a whole number, 1 or more, and not {seconds!r}")
    sandbox = sandbox_of(pool, sandbox, 'grade_batch(..., sandbox="{}")')
    folder = None if project is None else Path(project).absolute()
    if folder:
        tasks_by_id(folder)  # A bad folder is the caller's fault, and no one sample's.

    find_task = cache(partial(task_of, project=folder))  # A group's samples then share one task.
    parsed = [_parse_sample(sample, find_task) for sample in samples]
    # A long script is likely to be slow. If it came last, the other cores would be idle while it ran.
    gradable = [sample for sample in parsed if isinstance(sample, _Sample)]
    gradable.sort(key=lambda sample: sample.script_length, reverse=True)
    distinct = {sample.identity: sample for sample in gradable}
    if pool is None:
        _warm(distinct.values(), sandbox)
    with ThreadPoolExecutor(pool.most_slots if pool else cores()) as threads:
        graded = threads.map(lambda sample: _result(sample, sandbox, seconds, pool), distinct.values())
        results = dict(zip(distinct, graded, strict=True))
    return [results[sample.identity] if isinstance(sample, _Sample) else sample for sample in parsed]


def _warm(samples: Collection[_Sample], sandbox: str) -> None:
    shared = shared_sandbox(sandbox)
    for family in {sample.task.family for sample in samples}:
        shared.warm(family_named(family).programs)
    shared.await_servers()


def _result(sample: _Sample, sandbox: str, seconds: int | None, pool: Pool | None) -> Result:
    task, answer = sample
    try:
        if pool:
            return pool.run(partial(_grade, with_its_files(task), answer, sandbox, seconds))
        return _grade(task, answer, sandbox, seconds)
    except (InputError, HarnessError) as error:
        return type(error)(str(error))  # The traceback is dropped, since it would keep the solid alive.
    except Exception as error:  # A bug in a family's grader costs no other sample.
        return HarnessError(printable(f"the grader of {task.id} failed: {type(error).__name__}: {error}"))


def _grade(task: Task, answer: str | Rollout, sandbox: str, seconds: int | None) -> Verdict:
    shared = shared_sandbox(sandbox)
    family = family_named(task.family)
    shared.warm(family.programs)  # A worker's servers then start side by side.
    return family.grade(task, shared, submission_of(task, answer, shared, seconds))


def _parse_sample(sample: object, find_task: Callable[[str], Task]) -> _Sample | InputError | HarnessError:
    try:
        match sample:
            case (Task() as task, str() | Rollout() as answer):
                return _Sample(task, answer)
            case (str(name), str() | Rollout() as answer):
                return _Sample(find_task(name), answer)
        raise InputError("a sample must be a task, and its code as a string")
    except (InputError, HarnessError) as error:
        return error
