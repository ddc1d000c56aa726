"""Makes a task a row of a dataset: all that it takes to answer it, and to grade the answer."""

import hashlib
import json
from dataclasses import dataclass

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING, Task
from steelenv.pages.whole_pages import DPI, whole_pages
from steelenv.records import Record
from steelenv.runner.episode import Episode
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.keys import key_for_one_turn, key_for_tools
from steelenv.training.transcripts import oracle_transcript


@dataclass(frozen=True, kw_only=True)
class RowSettings:
    """What the rows of one dataset have in common."""

    has_tools: bool = False
    """Whether a row opens an episode. If not, it is answered in one turn."""
    has_transcripts: bool = False
    budget: int | None = None
    """Each episode has so many calls. With None, it has its task's own number."""
    dpi: int = DPI
    sandbox: str = "full"


def row_of(task: Task, settings: RowSettings) -> Record:
    """Return the task's row, as `datasets` gives it back, except that a picture is still a PNG file."""
    family = family_named(task.family)
    sandbox = shared_sandbox(settings.sandbox)
    row: Record = {
        "task_id": task.id,
        "tier": task.tier,
        "kind": task.kind,
        "oracle": family.oracle_answer(task, sandbox),
        "level": task.level,
        "size": task.size,
    }
    if not settings.has_tools:
        drawing = task.given.get(DRAWING)
        return row | {
            "prompt": _as_chat(family.single_turn_prompt(task)),
            "images": [{"bytes": page} for page in whole_pages(drawing, settings.dpi)] if drawing else [],
            "key": key_for_one_turn(task),
        }

    episode = Episode(task, settings.budget, sandbox=sandbox)
    tools = [{"type": "function", "function": schema} for schema in episode.tools]
    row |= {
        "prompt": _as_chat(episode.prompt),
        "images": [],
        "key": key_for_tools(task),
        "budget": episode.calls_left,
        "tools": tools,
        "environment": _name_of_tools(task, tools),
    }
    if settings.has_transcripts:
        row["messages"] = oracle_transcript(task, episode, sandbox)
    return row


def _as_chat(prompt: str) -> list[Record]:
    return [{"role": "user", "content": prompt}]


def _name_of_tools(task: Task, tools: list[Record]) -> str:
    """Return a name that rows share just when they have the same tools."""
    return f"{task.family}_{hashlib.sha256(json.dumps(tools).encode()).hexdigest()[:6]}"
