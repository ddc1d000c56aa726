"""An episode with no tools hands in one answer, which is saved as it is before anything is built from it."""

from dataclasses import dataclass
from pathlib import Path

from steelenv.contract.answers import MOST_BYTES, failed_answer
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Tool
from steelenv.errors import InputError
from steelenv.records import Record
from steelenv.runner.completions.calls import WrittenCall
from steelenv.runner.completions.replay import Rollout, submission_of
from steelenv.sandbox.client import Sandbox
from steelenv.storage import write_atomically

Answer = str | Path | Rollout | None
"""An answer is a script's text, its file, or all that a completion holds. None stands for no answer."""

_MOST_BYTES_QUOTED = 1_000_000
"""A transcript quotes only so much of an answer's file, which lies whole beside it."""


@dataclass(frozen=True, kw_only=True)
class Opening:
    """A task as it is posed to an agent that has no tools, and hands in one answer."""

    prompt: str
    pictures: tuple[bytes, ...] = ()
    """Each is a PNG file."""


@dataclass(frozen=True)
class AttemptWithoutTools:
    """This attempt only holds the submission that an answer has made."""

    submission: Files
    tools: tuple[Tool, ...] = ()


def save_opening_pictures(opening: Opening, folder: Path) -> list[str]:
    """Save the pictures in an episode's folder, and return their names. They come before any call's."""
    names = [f"00-picture-{number}.png" for number in range(1, len(opening.pictures) + 1)]
    for name, picture in zip(names, opening.pictures, strict=True):
        write_atomically(folder / name, picture)
    return names


def save_answer(answer: Answer, folder: Path) -> Record:
    """Return the fields of an answer's event. A file is copied into the episode's folder."""
    if isinstance(answer, Rollout):
        calls = [call._asdict() for call in answer.calls]
        return {"text": answer.script, "file": None, "calls": calls, "budget": answer.budget}
    if not isinstance(answer, Path):
        return {"text": answer, "file": None}
    # A link is no answer, since it could lead to a right one that the agent cannot read.
    if answer.is_symlink() or not answer.is_file() or answer.stat().st_size > MOST_BYTES:
        return {"text": None, "file": None}
    content = answer.read_bytes()
    name = f"answer{answer.suffix}"
    write_atomically(folder / name, content)
    return {"text": content[:_MOST_BYTES_QUOTED].decode("utf-8-sig", errors="replace"), "file": name}


def save_deliverables(deliverables: Files | None, folder: Path) -> Record:
    """Return the field of an answer's event that names what an agent with a shell left beside its script."""
    if deliverables is None:
        return {}
    names = {name: f"answer-{name}" for name in deliverables}
    for name, content in deliverables.items():
        write_atomically(folder / names[name], content)
    return {"deliverables": names}


def build_answer(task: Task, sandbox: Sandbox, event: Record, folder: Path) -> Files:
    """Return the submission that a saved answer makes. Whatever it holds, only a fault of ours raises."""
    family = family_named(task.family)
    is_from_shell = "deliverables" in event
    left = {name: (folder / file).read_bytes() for name, file in event.get("deliverables", {}).items()}
    if event["file"] is None:
        if is_from_shell:
            return family.read_shell_answer(task, sandbox, None, left)
        return {} if event["text"] is None else submission_of(task, _rollout_of(event), sandbox)
    file = folder / event["file"]
    if not file.is_file():
        raise InputError(f"its saved answer, {file.name}, is missing")
    try:
        if is_from_shell:
            return family.read_shell_answer(task, sandbox, file, left)
        return family.read_answer(task, sandbox, file)
    except InputError as error:
        family.read_answer(task, sandbox, "")  # No text is refused, so this raises if the task is at fault.
        return failed_answer(str(error).replace(str(file), file.name))


def _rollout_of(event: Record) -> Rollout:
    """Return a saved answer that is no file. A bare script is a rollout with no calls."""
    calls = tuple(WrittenCall(**call) for call in event.get("calls", ()))
    return Rollout(calls=calls, script=event["text"], budget=event.get("budget"))
