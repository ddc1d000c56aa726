"""An episode: one task, its tools and a budget of calls. Every front end goes through it."""

import asyncio
import copy
import json
import math
import threading
from dataclasses import replace
from typing import Any, Self

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from steelenv.contract.discovery import family_named
from steelenv.contract.pictures import MEGAPIXELS, require_size, shrunk
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Attempt, Reply, Tool
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError, InputError, printable
from steelenv.registry import find_task
from steelenv.sandbox.client import Sandbox, shared_sandbox

SUBMIT = Tool(
    name="submit",
    description="End the episode, and have your work graded. It costs no call.",
    run=lambda: Reply("Submitted."),
)
SMALL_PICTURES = "[Your pictures are small, so read every page by regions, and zoom in on small print.]"
NO_ROOM = (
    "This call did nothing, and cost nothing: one turn can show you no more pictures than {count}. "
    "Make it again in your next turn."
)
_LONGEST_QUOTE = 300
"""A reply quotes only so many characters of a bad call, which may be of any length."""


class Episode:
    """One episode of a task, which is given as `load_tasks` returns it, or by its id.

    A model's mistake costs a call and gets a reply. A fault of ours raises, and costs nothing.

    `pictures` is the most that the agent can be shown at once, and with 0 it is offered no tool that draws.
    `picture_size` is in megapixels.
    """

    def __init__(
        self,
        task: Task | str,
        budget: int | None = None,
        *,
        sandbox: str | Sandbox = "full",
        pictures: int | None = None,
        picture_size: float = MEGAPIXELS,
    ) -> None:
        require_picture_count(pictures)
        self.pictures = pictures
        self.picture_size = picture_size
        self._task = find_task(task) if isinstance(task, str) else task
        self._family = family_named(self._task.family)
        self.calls_left = budget_of(self._task, budget, picture_size)
        self.prompt = prompt_of(self._task, self.calls_left, pictures, picture_size)
        self._sandbox = shared_sandbox(sandbox) if isinstance(sandbox, str) else sandbox
        self._sandbox.warm(self._family.programs)
        self._lock = threading.RLock()
        self._stop: str | None = None
        self._verdict: Verdict | None = None
        self._open({})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end("returned")

    @property
    def tools(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description`, and `parameters` as a JSON schema."""
        return [copy.deepcopy(tool.schema) for tool in self._tools.values()]

    @property
    def done(self) -> bool:
        return self._stop is not None

    @property
    def verdict(self) -> Verdict | None:
        """The grade, which is None until the episode is done. The first look does the grading."""
        with self._lock:
            return self.grade_so_far() if self.done else None

    def grade_so_far(self) -> Verdict:
        """Return the grade that the episode would have if it ended now. Never show it to the agent."""
        with self._lock:
            if self._verdict is None:
                self._verdict = self._family.grade(self._task, self._sandbox, self._attempt.submission)
            return self._verdict

    def call(self, name: str, /, **arguments: Any) -> Reply:
        return self.answer(name, arguments)

    async def acall(self, name: str, /, **arguments: Any) -> Reply:
        """Do as `call` does, without holding up the event loop."""
        return await asyncio.to_thread(self.answer, name, arguments)

    def _open(self, submission: Files) -> None:
        self._verdict = None
        self._attempt: Attempt = self._family.open(self._task, self._sandbox, submission)
        tools = self._attempt.tools
        if self.pictures == 0:
            tools = [tool.without_pictures() for tool in tools if not tool.draws]
        self._tools = {tool.name: tool for tool in (*tools, SUBMIT)}

    def _end(self, reason: str) -> None:
        self._stop = self._stop or reason

    def answer(self, name: str, arguments: object) -> Reply:
        """Answer one call, whose arguments may be anything that a model sent, JSON text included."""
        with self._lock:
            if self.done:
                return Reply("The episode has ended, so this call was not run.", is_error=True)
            self._verdict = None
            # Only a limit on pictures can undo a call, and a submission may be slow to write out.
            submission = {} if self.pictures is None else self._attempt.submission
            reply = self._dispatch(name, arguments)
            if not self._has_room_for(reply):
                return self._take_back(name, reply, submission)
            if name == SUBMIT.name and not reply.is_error:
                self._end("submitted")
                return reply
            self.calls_left -= 1
            left = f"Calls left: {self.calls_left}."
            if not self.calls_left:
                self._end("budget")
                left += " The episode has ended."
            # A lone surrogate, which a model's code can print, could be sent to no provider.
            return replace(reply, text=f"{reply.text}\n\n{left}".encode(errors="replace").decode())

    def _dispatch(self, name: str, arguments: object) -> Reply:
        tool = self._tools.get(name)
        if tool is None:
            known = ", ".join(self._tools)
            return Reply(f"There is no tool {_brief(repr(name))}. The tools are {known}.", is_error=True)
        try:
            checked = checked_arguments(tool, arguments)
        except ValueError as error:
            usage = ", ".join(
                each if each in tool.required else f"optional {each}" for each in tool.properties
            )
            fault = f"Bad arguments: {_brief(str(error))}"
            return Reply(f"{fault}. {name} takes {usage or 'no arguments'}.", is_error=True, fault=fault)
        if tool.takes_megapixels:
            checked["megapixels"] = self.picture_size
        reply = tool.run(**checked)
        if self.picture_size < MEGAPIXELS:
            return replace(reply, images=tuple(shrunk(image, self.picture_size) for image in reply.images))
        return reply

    def _unseen_pictures(self) -> int:
        """Return how many pictures wait for the model's next request. Only steelenv's own loops know."""
        return 0

    def _has_room_for(self, reply: Reply) -> bool:
        """Return whether the agent will be shown all of the reply's pictures."""
        if self.pictures is None or not reply.images:
            return True
        return self._unseen_pictures() + len(reply.images) <= self.pictures

    def _take_back(self, name: str, reply: Reply, submission: Files) -> Reply:
        """Undo a call whose pictures cannot be shown, so that the agent pays for none that it never sees."""
        assert self.pictures is not None
        if self._attempt.submission != submission:
            self._open(submission)
        if not self.pictures:
            raise HarnessError(f"{name} gave a picture, but its family does not say that it draws")
        if len(reply.images) > self.pictures:
            raise HarnessError(
                f"one reply of {name} has more pictures ({len(reply.images)}) than may be sent "
                f"({self.pictures}), so the task cannot be seen; allow more pictures"
            )
        text = NO_ROOM.format(count=self.pictures)
        return Reply(f"{text}\n\nCalls left: {self.calls_left}.", is_error=True)


def prompt_of(task: Task, budget: int, pictures: int | None = None, picture_size: float = MEGAPIXELS) -> str:
    """Return what the agent is told. A task that needs pictures is refused if it is to have none."""
    family = family_named(task.family)
    if pictures == 0:
        if family.needs_pictures(task):
            raise InputError(f"{task.id} cannot be played without pictures")
        return family.prompt_without_pictures(task, budget)
    prompt = family.prompt(task, budget)
    if _calls_for_one(task, picture_size) > 1:
        return f"{prompt}\n{SMALL_PICTURES}\n"
    return prompt


def budget_of(task: Task, given: int | None, picture_size: float = MEGAPIXELS) -> int:
    """Return the calls that an episode has: those given, or else its task's own. Too few are refused."""
    family = family_named(task.family)
    times = _calls_for_one(task, picture_size)
    if given is None:
        return times * family.budget(task)
    require_budget(given)
    least = times * family.least_budget(task)
    if given < least:
        raise InputError(
            f"{task.id}: a budget of {given} is too small to see all of it legibly; "
            f"it takes {least} calls or more, and {times * family.budget(task)} by default"
        )
    return given


def _calls_for_one(task: Task, picture_size: float) -> int:
    """Return how many calls stand for each of the task's own, which are for pictures of the default size.

    It takes so many smaller pictures to show one of those as legibly, and any call may be for a picture.
    """
    require_size(picture_size)
    if picture_size >= MEGAPIXELS or not family_named(task.family).needs_pictures(task):
        return 1
    return math.ceil(MEGAPIXELS / picture_size)


def require_picture_count(pictures: object) -> None:
    if pictures is not None and (type(pictures) is not int or pictures < 0):
        raise InputError(f"`pictures` is a whole number, 0 or more, or None for no limit; not {pictures!r}")


def require_budget(budget: object) -> None:
    if type(budget) is not int or budget < 1:
        raise InputError(f"a budget is a whole number of calls, 1 or more, not {budget!r}")


def checked_arguments(tool: Tool, arguments: object) -> dict[str, Any]:
    """Return the arguments as plain JSON data that fits the tool's schema. Null stands for one left out."""
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        plain = json.loads(json.dumps({} if parsed is None else parsed, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"they are not valid JSON ({error})") from None
    if not isinstance(plain, dict):
        raise ValueError("they must be a JSON object")
    plain = {name: value for name, value in plain.items() if value is not None}
    if fault := best_match(Draft202012Validator(tool.schema["parameters"]).iter_errors(plain)):
        raise ValueError(": ".join([*map(str, list(fault.path)[:1]), fault.message]))
    return plain


def _brief(text: str) -> str:
    half = _LONGEST_QUOTE // 2
    return printable(text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} ... {text[-half:]}")
