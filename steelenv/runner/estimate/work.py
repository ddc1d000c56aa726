"""Measures the work in a task. Drawing a sheet is slow, so a few tasks of a tier stand for the rest."""

import io
import json
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean

import numpy as np

from steelenv.contract.discovery import family_named
from steelenv.contract.pictures import MEGAPIXELS, most_pixels
from steelenv.contract.scripts import Call, replies
from steelenv.contract.tasks import DRAWING, Task
from steelenv.contract.tools import BUDGET, Reply
from steelenv.errors import HarnessError, InputError
from steelenv.levels import draw_task
from steelenv.pages.whole_pages import whole_pages
from steelenv.runner.episode import Episode, budget_of, prompt_of
from steelenv.runner.results.settings import Settings
from steelenv.sandbox.client import Sandbox

_BUILD_REPLY = 700
"""No script is run. The reply to one lists a solid's sizes and holes, in about so many characters."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one task takes of an agent that makes no mistake. Each text is measured in characters."""

    opening: float
    """It is the length of the system prompt, the prompt and the tools' schemas."""
    budget: int
    pictures: float = 0
    """So many show all of the task legibly."""
    pixels: float = 0
    """Each picture has so many. It is 0 if the episode can show none."""
    reads: float = 0
    """So many calls fetch the text that the task needs, such as a section's sizes."""
    read_text: float = 0
    actions: float = 0
    """The oracle makes so many calls."""
    answer: float = 0
    """It is the length of all that the oracle writes."""
    action_replies: float = 0
    is_dialogue: bool = False
    """Whether each of the oracle's calls depends on the last reply. If not, each hands in some work."""

    def times(self, factor: float) -> "Work":
        """Return the work of a task that is so many times as large."""
        calls = factor if self.actions > 1 else 1  # What is handed in whole stays so.
        return replace(
            self,
            budget=round(self.budget * factor),
            pictures=self.pictures * factor,
            actions=self.actions * calls,
            answer=self.answer * factor,
            action_replies=self.action_replies * calls,
        )


class ColdSandbox(Sandbox):
    """A sandbox that starts no server until it is called, since an estimate seldom needs the CAD kernel."""

    def warm(self, programs: Iterable[str]) -> None:
        pass


def work_in(tasks: Iterable[Task], settings: Settings, sandbox: Sandbox) -> dict[str, Work]:
    """Return the work in each task, by its id. Its prompt and its budget are always its own."""
    alike = defaultdict(list)
    for task in tasks:
        alike[task.tier, task.level].append(task)
    work: dict[str, Work] = {}
    for group in alike.values():
        examples = _measure_examples(group, settings, sandbox)
        work |= {task.id: _work_like(examples, task, settings) for task in group}
    return work


def _measure_examples(tasks: Sequence[Task], settings: Settings, sandbox: Sandbox) -> dict[Task, Work]:
    """Measure the smallest, the middle and the largest of the tasks that are quick to draw.

    The `opening` of each is that of its tools alone.
    """
    by_size = sorted(tasks, key=_size_of)
    candidates = [task for task in by_size if not _is_slow_to_draw(task)] or by_size[:1]
    measure = _measure_single_turn if settings.single_turn else _measure
    while True:
        examples = {}
        try:
            for task in dict.fromkeys([candidates[0], candidates[len(candidates) // 2], candidates[-1]]):
                examples[task] = measure(task, settings, sandbox)
        except (InputError, HarnessError):  # A user's bad file costs only its own task.
            candidates.remove(task)
            if not candidates:
                raise
        else:
            return examples


def _work_like(examples: dict[Task, Work], task: Task, settings: Settings) -> Work:
    """Return a task's work, from that of the examples of its tier, which are in order of size."""
    works = list(examples.values())
    sizes = [_size_of(example) for example in examples]
    size = _size_of(task)

    def at_its_size(values: Sequence[float]) -> float:
        distinct = sorted(set(sizes))
        means = [fmean(compress(values, [other == each for other in sizes])) for each in distinct]
        return float(np.interp(size, distinct, means))

    # Only a task that is too large to draw can be past the largest example.
    more_text = max(size / sizes[-1], 1)
    more_calls = max(_least_calls(task) / _least_calls(list(examples)[-1]), 1) if more_text > 1 else 1
    budget = budget_of(task, settings.budget, settings.picture_size)
    if settings.single_turn:
        prompt = family_named(task.family).single_turn_prompt(task)
    else:
        prompt = prompt_of(task, budget, settings.pictures, settings.picture_size)
    return Work(
        opening=len(settings.system or "") + len(prompt) + at_its_size([work.opening for work in works]),
        budget=budget,
        pictures=at_its_size([work.pictures for work in works]) * more_calls,
        pixels=at_its_size([work.pixels for work in works]),
        reads=at_its_size([work.reads for work in works]),
        read_text=at_its_size([work.read_text for work in works]),
        actions=at_its_size([work.actions for work in works]) * more_calls,
        answer=at_its_size([work.answer for work in works]) * more_text,
        action_replies=at_its_size([work.action_replies for work in works]) * more_calls,
        is_dialogue=works[0].is_dialogue,
    )


def _measure(task: Task, settings: Settings, sandbox: Sandbox) -> Work:
    """Return the work of an episode with tools. It reads the task's text, but draws and builds nothing."""
    family = family_named(task.family)
    # Opening a task draws its sheets. The smallest of its tier has much the same tools.
    opened = draw_task(task.tier, level=1, seed=0, number=1) if _is_slow_to_draw(task) else task
    episode = Episode(opened, sandbox=sandbox, pictures=settings.pictures, picture_size=settings.picture_size)
    budget = family.budget(task)
    tools = {tool.name: tool for tool in family.open(opened, sandbox, {}).tools}
    can_draw = settings.pictures != 0 and any(tool.draws for tool in tools.values())

    looks = family.first_looks(opened, sandbox)
    read = [tools[name].run(**arguments) for name, arguments in looks if not tools[name].draws]
    pictures = len(looks) - len(read) if can_draw else 0
    # It takes more small pictures to show the same. A model may not use fewer large ones.
    more_pictures = max(MEGAPIXELS / settings.picture_size, 1)

    script = family.oracle(task, sandbox)(family.prompt(task, budget))
    is_dialogue = isinstance(script, Generator)
    if is_dialogue:
        calls, action_replies = _play(script, Episode(task, sandbox=sandbox))
    else:
        calls = list(script)
        action_replies = _BUILD_REPLY * len(calls)
    if opened is not task:
        pictures = max(_least_calls(task) - len(calls), 0)
    return Work(
        opening=len(json.dumps(episode.tools)),
        budget=budget,
        pictures=pictures * more_pictures,
        pixels=most_pixels(settings.picture_size) if can_draw else 0,
        reads=len(read),
        read_text=sum(len(reply.text) for reply in read),
        actions=len(calls),
        answer=sum(len(json.dumps(arguments)) for _, arguments in calls),
        action_replies=action_replies,
        is_dialogue=is_dialogue,
    )


def _play(script: Iterable[Call], episode: Episode) -> tuple[list[Call], int]:
    """Play a dialogue, and return its calls and the length of all its replies."""
    calls: list[Call] = []

    def answer(name: str, arguments: dict[str, object]) -> Reply:
        calls.append((name, arguments))
        return episode.answer(name, arguments)

    length = 0
    for reply in replies(script, answer):
        length += len(reply.text)
        if episode.done:
            break
    return calls, length


def _measure_single_turn(task: Task, settings: Settings, sandbox: Sandbox) -> Work:
    from PIL import Image

    drawing = task.given.get(DRAWING)
    pages = whole_pages(drawing, megapixels=settings.picture_size) if drawing else []
    pictures = [Image.open(io.BytesIO(page)) for page in pages]
    return Work(
        opening=0,
        budget=1,
        pictures=len(pictures),
        pixels=fmean(picture.width * picture.height for picture in pictures) if pictures else 0,
        actions=1,
        answer=len(family_named(task.family).oracle_answer(task, sandbox)),
    )


def _size_of(task: Task) -> int:
    return task.size or 1


def _is_slow_to_draw(task: Task) -> bool:
    """Return whether it has more sheets than the usual budget could show, as a large takeoff does."""
    tier = family_named(task.family).tier_named(task.tier)
    return tier.is_drawn and tier.is_generated and _least_calls(task) > BUDGET


def _least_calls(task: Task) -> int:
    return family_named(task.family).least_budget(task)
