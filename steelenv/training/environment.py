"""`Environment` is an episode in the shape that TRL's `environment_factory` takes."""

import asyncio
import io
import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import MethodType
from typing import Any, Self

from PIL import Image

from steelenv.contract.discovery import families
from steelenv.contract.tasks import Task
from steelenv.contract.tools import Reply
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import Record
from steelenv.registry import Folder, tiers
from steelenv.runner.episode import Episode
from steelenv.training.episodes import open_episode, task_of_row
from steelenv.training.keys import naming_row, tasks_by_id
from steelenv.training.pool import Pool, sandbox_of
from steelenv.training.remote_episodes import RemoteEpisode
from steelenv.training.reward import warn_of_no_reward
from steelenv.training.row_values import plain_row
from steelenv.training.tool_methods import method_of

Content = str | list[Record]
"""A tool gives its text, or if it has pictures, a chat message's parts."""
_SANDBOX_OPTION = 'Environment(sandbox="{}")'


class Environment:
    """It plays one row at a time: `reset`, then a method for each tool, and then `reward`.

    TRL shows a policy every public method of the class, before it has seen a row. So the class has no others,
    and each set of tools has a subclass of its own, which `Environment(...)` makes.
    """

    _outline_of_tools: dict[str, set[str]]

    def __new__(cls, *_: Any, tools: Sequence[Record] | None = None, **options: Any) -> Self:
        if tools is None:
            pool = options.get("pool")
            schemas = _usual_tools(sandbox_of(pool, options.get("sandbox", "full"), _SANDBOX_OPTION), pool)
        else:
            schemas = json.dumps([tool["function"] for tool in tools])
        subclass = _with_tools(cls, schemas, options.get("asynchronous", False))  # type: ignore[arg-type]
        return super().__new__(subclass)  # type: ignore[return-value]

    def __init__(
        self,
        *,
        strict: bool = False,
        pictures: bool = True,
        project: Folder | None = None,
        sandbox: str = "full",
        tools: Sequence[Record] | None = None,
        pool: Pool | None = None,
        asynchronous: bool = False,
    ) -> None:
        """`tools` is a row's column of that name. By default they are the modelling family's.

        With `asynchronous`, each tool's method is a coroutine function. TRL runs only those side by side.
        """
        self._sandbox = sandbox_of(pool, sandbox, _SANDBOX_OPTION)
        self._pool = pool
        self._is_asynchronous = asynchronous
        self._own_thread = ThreadPoolExecutor(1)  # It starts with the first asynchronous call.
        self._is_strict = strict
        self._has_pictures = pictures
        self._project = None if project is None else Path(project).absolute()
        if self._project:
            tasks_by_id(self._project)  # A bad folder is the caller's fault, and no one row's.
        self._is_in_trainer = False
        self._has_been_reset = False
        self._episode: Episode | RemoteEpisode | None = None
        self._task_id: object = None
        self._fault: Exception | None = None

    def __getattr__(self, name: str) -> Callable[..., Content]:
        """Return the method of a tool that the row has, though the class does not."""
        episode = self.__dict__.get("_episode")
        for schema in episode.tools if episode else ():
            if schema["name"] == name:
                return MethodType(_method(schema, self._is_asynchronous), self)
        raise AttributeError(f"the environment has no tool or attribute {name!r}")

    def reset(self, **row: Any) -> str | None:
        """Start a row's episode. Return its prompt if the row has none, since TRL adds that to the row's."""
        row = plain_row(row)
        self._has_been_reset = True
        self._episode = None
        self._fault = None
        self._task_id = row.get("task_id")
        try:
            task = task_of_row(row, self._project)
            episode = self._open(task, row)
        except Exception as error:
            if not self._is_in_trainer:
                raise
            # To raise would end the training, and so cost every other row.
            self._fault = error if isinstance(error, InputError) else self._as_ours(error)
            return None
        if tiers()[task.tier].is_drawn and not self._has_pictures:
            raise InputError(f"row {task.id}: tier {task.tier} has a drawing, so it needs pictures=True")
        if self._is_in_trainer and _outline(episode.tools) != self._outline_of_tools:
            raise InputError(
                f"row {task.id} has other tools than the policy is shown; "
                "pass environment_factory=steelenv.environments(dataset)"
            )
        self._episode = episode
        self._task_id = task.id
        return None if row.get("prompt") else episode.prompt

    @property
    def done(self) -> bool:
        """Whether the episode has ended, by `submit` or for want of calls."""
        return self._episode is None or self._episode.done

    @property
    def verdict(self) -> Verdict | None:
        """The grade so far. It is None before a reset, and after a fault that is not the policy's."""
        verdict = self._grade()
        if self._fault:
            warn_of_no_reward(self._fault)
        return verdict

    @property
    def reward(self) -> float | None:
        """The verdict's reward, or if `strict`, 1 when solved and otherwise 0. A trainer leaves None out."""
        verdict = self.verdict
        if verdict is None:
            return None
        return float(verdict.solved) if self._is_strict else verdict.reward

    def get_reward(self) -> float | None:
        """End the episode, and return its reward."""
        # An older TRL offers this method to the policy, which must not go on once it knows its grade.
        if not self.done:
            with suppress(HarnessError):  # It is kept, and the reward is None.
                self._answer("submit", {})
        return self.reward

    def _open(self, task: Task, row: Mapping[str, Any]) -> Episode | RemoteEpisode:
        if self._pool is None:
            return open_episode(task, row, self._sandbox)
        try:
            return RemoteEpisode(task, row.get("budget"), self._pool)
        except (InputError, HarnessError) as error:
            raise naming_row(error, task.id) from None

    def _grade(self) -> Verdict | None:
        if self._episode and not self._fault:
            try:
                return self._episode.grade_so_far()
            except Exception as error:  # A bug in a family's grader costs no other row.
                self._fault = self._as_ours(error)
        return None

    async def _answer_in_turn(self, name: str, arguments: dict[str, Any]) -> Content:
        """TRL starts all the calls of one message at once, and a single thread keeps them in order."""
        return await asyncio.wrap_future(self._own_thread.submit(self._answer_and_grade, name, arguments))

    def _answer_and_grade(self, name: str, arguments: dict[str, Any]) -> Content:
        content = self._answer(name, arguments)
        if self.done:
            self._grade()  # TRL asks for rewards one at a time, so this one had better be ready.
        return content

    def _answer(self, name: str, arguments: dict[str, Any]) -> Content:
        if self._episode is None:
            raise self._fault or InputError(f"call reset before {name}")
        try:
            reply = self._episode.answer(name, arguments)
        except Exception as error:
            # A trainer shows the policy any exception and goes on, so the fault must be kept for the reward.
            self._fault = self._as_ours(error)
            raise self._fault from error
        return self._content(reply)

    def _content(self, reply: Reply) -> Content:
        if not reply.images:
            return reply.text
        if not self._has_pictures:
            return f"No picture can be shown to you. {reply.text}"
        images = [Image.open(io.BytesIO(png)).convert("RGB") for png in reply.images]
        return [{"type": "text", "text": reply.text}, *({"type": "image", "image": each} for each in images)]

    def _as_ours(self, error: Exception) -> Exception:
        text = str(error) if isinstance(error, HarnessError) else f"{type(error).__name__}: {error}"
        return naming_row(HarnessError(printable(text)), self._task_id)


def environments(dataset: Mapping[str, Any], **options: Any) -> dict[str, Callable[[], Environment]]:
    """Return a factory for each set of tools in a dataset, by the names in its column `environment`.

    The options are those of `Environment`.
    """
    try:
        rows = zip(dataset["environment"], dataset["tools"], strict=True)
        tools = {name: each for name, each in rows if each}  # A row that has lost them costs no other.
    except (KeyError, ValueError):
        raise InputError(
            "the dataset has no columns `environment` and `tools`; export with --tools"
        ) from None
    if len(tools) == 1:
        return {name: partial(Environment, tools=each, **options) for name, each in tools.items()}
    return {name: partial(_named_environment, name, tools=each, **options) for name, each in tools.items()}


def _named_environment(name: str, **options: Any) -> Environment:
    """TRL logs each class's rewards under its name, so classes of one name would overwrite each other's."""
    return _subclass_named(name)(**options)


@cache
def _subclass_named(name: str) -> type[Environment]:
    return type(name, (Environment,), {})


def _method(schema: Record, is_asynchronous: bool) -> Callable[..., Content]:
    return method_of(schema, Environment._answer_in_turn if is_asynchronous else Environment._answer)


class _ToolMethod:
    """A tool's method. To fetch one before the first reset is the mark of a trainer, which lists them."""

    def __init__(self, function: Callable[..., Content]) -> None:
        self._function = function

    def __get__(self, environment: Environment | None, _: type) -> Callable[..., Content]:
        if environment is None:
            return self._function
        if not environment._has_been_reset:
            environment._is_in_trainer = True
        return MethodType(self._function, environment)


@cache
def _with_tools(base: type[Environment], schemas_as_json: str, is_asynchronous: bool) -> type[Environment]:
    """Return the subclass that has these tools. A user's own subclass may override any of them."""
    schemas = json.loads(schemas_as_json)
    for schema in schemas:
        if hasattr(Environment, schema["name"]):
            raise InputError(f"an environment can have no tool that is named {schema['name']}")
    methods = {schema["name"]: _ToolMethod(_method(schema, is_asynchronous)) for schema in schemas}
    return type(base.__name__, (base, type("Tools", (), methods)), {"_outline_of_tools": _outline(schemas)})


@cache
def _usual_tools(sandbox: str, pool: Pool | None) -> str:
    """Return the schemas of the first family's tools, as JSON."""
    if pool:
        return pool.run(partial(_usual_tools, sandbox, None))
    first_family = next(iter(families().values()))
    return json.dumps(Episode(first_family.frozen_tasks()[0], sandbox=sandbox).tools)


def _outline(schemas: Sequence[Record]) -> dict[str, set[str]]:
    """Return each tool's arguments. A later release may reword a tool, and its rows must still open."""
    return {schema["name"]: set(schema["parameters"]["properties"]) for schema in schemas}
