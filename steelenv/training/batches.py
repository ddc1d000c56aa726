"""`grade_batch`: builds and grades many scripts at once."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from steelenv.errors import HarnessError, InputError, printable
from steelenv.families.modelling import workshop
from steelenv.families.modelling.keys import Key
from steelenv.families.modelling.tasks import Task
from steelenv.families.registry import Folder, load_tasks
from steelenv.families.tools.builds import BUILD
from steelenv.runner.sandbox.client import cores, shared_sandbox
from steelenv.runner.sandbox.order import Caps
from steelenv.verifier.verdict import PiecesVerdict, Verdict

Result = Verdict | PiecesVerdict | InputError | HarnessError


def grade_batch(
    samples: Iterable[tuple[Task | str, str]],
    *,
    project: Folder | None = None,
    sandbox: str = "full",
    seconds: int = Caps.seconds,
) -> list[Result]:
    """The verdict on each (task, code), in order. A task may be given by its id, or by an exported key.

    A sample that cannot be graded, through no fault of its code, has the error in place of a verdict.
    """
    if not isinstance(seconds, int) or seconds < 1:
        raise InputError(f"seconds must be a whole number, 1 or more, and not {seconds!r}")
    confined, caps = shared_sandbox(sandbox), Caps(seconds=seconds)
    confined.warm([BUILD, workshop.BENCH])
    if project is not None:
        _tasks(project := Path(project).absolute())

    def graded(job: tuple[Key, str]) -> Result:
        try:
            return job[0].score(confined, job[1], caps)
        except HarnessError as error:
            return HarnessError(str(error))  # without the traceback, which would keep the solid alive

    jobs = [_job(sample, project) for sample in samples]
    distinct = list(dict.fromkeys(job for job in jobs if isinstance(job, tuple)))
    confined.await_servers()
    with ThreadPoolExecutor(cores()) as pool:
        results = dict(zip(distinct, pool.map(graded, distinct), strict=True))
    return [results[job] if isinstance(job, tuple) else job for job in jobs]


def _job(sample: object, project: Path | None) -> tuple[Key, str] | InputError | HarnessError:
    try:
        match sample:
            case (Task() as task, str(code)):
                return task.key, code
            case (str(text), str(code)) if text.lstrip().startswith("{"):
                return _parsed(text), code
            case (str(name), str(code)) if name in _tasks(project):
                return _tasks(project)[name].key, code
            case (str(name), str()):
                raise InputError(
                    printable(f"there is no modelling task {name[:200]}; `steelenv tasks` lists them")
                )
        raise InputError("a sample must be a modelling task, and its code as a string")
    except (InputError, HarnessError) as error:
        return error


_parsed = lru_cache(maxsize=64)(Key.parse)


@lru_cache(maxsize=8)
def _tasks(project: Path | None) -> dict[str, Task]:
    return {task.id: task for task in load_tasks(project=project) if isinstance(task, Task)}
