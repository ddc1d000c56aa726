"""Writes the oracle's whole episode as chat messages, for supervised training."""

import base64
from typing import Any

from steelenv.contract.discovery import family_named
from steelenv.contract.scripts import replies
from steelenv.contract.tasks import Task
from steelenv.contract.tools import Reply
from steelenv.errors import HarnessError, InputError
from steelenv.records import Record
from steelenv.runner.episode import SUBMIT, Episode
from steelenv.sandbox.client import Sandbox

_LAST_WORDS = "I have submitted my work."
"""A trainer goes on asking until a turn has no call, so a model must learn to end with one."""


def oracle_transcript(task: Task, episode: Episode, sandbox: Sandbox) -> list[Record]:
    """Play the task's fresh episode. The oracle looks first, or it would teach a model to guess."""
    family = family_named(task.family)
    budget = episode.calls_left
    messages: list[Record] = [{"role": "user", "content": episode.prompt}]

    def answer(name: str, arguments: dict[str, Any]) -> Reply:
        reply = episode.answer(name, arguments)
        _add_call(messages, name, arguments, reply)
        return reply

    for name, arguments in family.first_looks(task, sandbox):
        if not episode.done:
            answer(name, arguments)
    work = replies(family.oracle(task, sandbox)(episode.prompt), answer)
    while not episode.done:
        if next(work, None) is None:
            answer(SUBMIT.name, {})
    messages.append({"role": "assistant", "content": _LAST_WORDS})

    verdict = episode.grade_so_far()
    if verdict.solved:
        return messages
    if not episode.calls_left:
        raise InputError(f"{task.id}: the oracle cannot see and solve it in {budget} calls; raise --budget")
    raise HarnessError(f"{task.id}: its oracle scores {verdict}")


def _add_call(messages: list[Record], name: str, arguments: dict[str, Any], reply: Reply) -> None:
    call_id = f"call{len(messages) // 2:05}"  # Mistral's templates want nine letters or digits.
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    content: str | list[Record] = reply.text
    if reply.images:
        content = [{"type": "text", "text": reply.text}, *map(_image_part, reply.images)]
    messages += [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "name": name, "content": content},
    ]


def _image_part(png: bytes) -> Record:
    """Return a part that holds its picture, since TRL puts a column's pictures only in the user's turn."""
    return {"type": "image", "image": f"data:image/png;base64,{base64.b64encode(png).decode()}"}
