"""An episode writes a transcript as it goes, from which it can be resumed, graded and reported."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError, printable
from steelenv.records import Record, append_line, line, read_lines, require_format
from steelenv.runner.episode import Episode
from steelenv.runner.results import answers
from steelenv.runner.results.answers import Opening as Opening
from steelenv.runner.results.prices import Price
from steelenv.runner.results.usage import Usage, total
from steelenv.sandbox.client import Sandbox
from steelenv.storage import write_atomically

FORMAT = 2
NAME = "transcript.jsonl"
_MOST_FILES_LISTED = 32
"""A call that changes a submission of more files lists only its changes, or a transcript would grow with the
square of the work. The event that stops the episode then lists them all."""


class Halted(BaseException):
    """The run is stopping, and the episode is left as it is. An agent's `except Exception` lets this by."""


class Transcript:
    """An episode's folder, which has a file of events, one to a line, and each picture and submission."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.events = read_lines(folder / NAME)
        if self.events:
            require_format(self.events[0], FORMAT, folder / NAME, oldest=1)
        self.calls = 0
        self.tool_seconds = 0.0
        self.submission_names: dict[str, str] = {}
        """It has the name on the disk of each file of the last submission."""
        self._is_rewritten = False
        for event in self.events:
            self._tally(event)

    def of(self, kind: str) -> list[Record]:
        """Return the events of one kind."""
        return [event for event in self.events if event["event"] == kind]

    def last(self, field: str, default: Any = None) -> Any:
        """Return the field's value in the last event that has one."""
        for event in reversed(self.events):
            if event.get(field) is not None:
                return event[field]
        return default

    @property
    def repeat(self) -> int:
        """The number of its episode's repeat, with which a run ends the folder's name."""
        return int(self.folder.name.rpartition("-r")[2])

    @property
    def has_unbuilt_answer(self) -> bool:
        """Whether an answer was handed in, but a kill or a fault of ours came before its submission."""
        return bool(self.of("answer")) and not self.of("built")

    @property
    def usage(self) -> Usage:
        """The sum of its payments."""
        return total(self.payments())

    def payments(self) -> list[Usage]:
        """Return the usage of each event that has one."""
        return [event["usage"] for event in self.events if "usage" in event]

    def replies(self) -> Iterator[Reply]:
        """Return the reply that each call so far has got. Its pictures are read only as it is taken."""
        return map(self._reply, self.of("call"))

    def _reply(self, event: Record) -> Reply:
        images = tuple((self.folder / name).read_bytes() for name in event["images"])
        return Reply(event["text"], images=images, is_error=event["is_error"])

    def submission(self) -> Files:
        """Return the files of the last submission, which are none until a call has made one."""
        return {name: (self.folder / file).read_bytes() for name, file in self.submission_names.items()}

    def save_files(self, files: Files) -> dict[str, str]:
        """Save files of the next call, and return the name that each has on the disk."""
        names = {name: f"{self.calls + 1:02}-{name}" for name in files}
        for name, content in files.items():
            write_atomically(self.folder / names[name], content)
        return names

    def save_submission(self, before: Files, after: Files, is_last: bool) -> Record:
        """Save the files that the next call has changed, and return its event's fields that name them."""
        changed = {
            name: content
            for name, content in after.items()
            if before.get(name) != content or name not in self.submission_names
        }
        saved = self.save_files(changed)
        removed = dict.fromkeys(name for name in before if name not in after)
        is_long = len(after) > _MOST_FILES_LISTED
        if not (saved or removed or (is_long and is_last)):
            return {"submission": None}
        if is_long and not is_last:
            return {"submission": None, "submission_changes": saved | removed}
        return {"submission": {name: saved.get(name) or self.submission_names[name] for name in after}}

    def add(self, event: Record) -> None:
        """Append an event. The first one rewrites the file, since a kill may have left half a line."""
        if not self._is_rewritten:
            write_atomically(self.folder / NAME, b"".join(line(saved) for saved in self.events))
            self._is_rewritten = True
        append_line(self.folder / NAME, event)
        self.events.append(event)
        self._tally(event)

    def _tally(self, event: Record) -> None:
        """Keep up the totals, which would otherwise take a pass over every event at each call."""
        if event.get("event") == "call":
            self.calls += 1
            self.tool_seconds += event.get("tool_seconds", 0)
        if event.get("submission") is not None:
            self.submission_names = dict(event["submission"])
        for name, file in event.get("submission_changes", {}).items():
            if file is None:
                self.submission_names.pop(name, None)
            else:
                self.submission_names[name] = file


class RecordedEpisode(Episode):
    """An episode that writes to a transcript, and goes on from what that already holds.

    Once `halted` is set, each call raises `Halted`. `on_payment` is told of each usage that is recorded.
    With an `opening`, it has no tools, and its agent calls `hand_in`.
    """

    def __init__(
        self,
        task: Task,
        budget: int,
        sandbox: Sandbox,
        transcript: Transcript,
        max_seconds: float | None = None,
        halted: threading.Event | None = None,
        on_payment: Callable[[Usage], None] = lambda _: None,
        *,
        opening: Opening | None = None,
        price: Price | None = None,
        pictures: int | None = None,
        picture_size: float = MEGAPIXELS,
    ) -> None:
        self._has_tools = opening is None
        super().__init__(task, budget, sandbox=sandbox, pictures=pictures, picture_size=picture_size)
        self.opening_pictures = opening.pictures if opening else ()
        if opening:
            self.prompt = opening.prompt
        self._price = price
        self.sandbox = sandbox
        self.transcript = transcript
        self.max_seconds = max_seconds
        self._on_payment = on_payment
        self._halted = halted or threading.Event()
        self._clock_start: float = time.monotonic() - transcript.last("seconds", 0)
        if transcript.events:
            self._require_same_version(task)
            self.calls_left = transcript.last("calls_left")
            self._stop = transcript.last("stop")
            self._open(transcript.submission())
        else:
            self.record(
                "start",
                format=FORMAT,
                task_version=task.version,
                task_id=task.id,
                prompt=self.prompt,
                images=answers.save_opening_pictures(opening, transcript.folder) if opening else [],
                tools=self.tools,
                calls_left=budget,
            )

    def _open(self, submission: Files) -> None:
        if self._has_tools:
            super()._open(submission)
        else:
            self._verdict = None
            self._attempt = answers.AttemptWithoutTools(submission)
            self._tools = {}

    def hand_in(self, answer: answers.Answer, stop: str, deliverables: Files | None = None) -> None:
        """End an episode that has no tools with its one answer. None stands for no answer.

        A script's text or a rollout is graded as `Reward` grades it. A file is graded as `steelenv grade`
        grades it, but a link or a missing one is no answer, and one that cannot be used scores 0.
        The answer is only saved here, so whatever befalls its building, it is never asked for again.
        An agent with a shell also gives the `deliverables` that it has left, which may be none.
        """
        if self._has_tools:
            raise RuntimeError("only an episode that has an opening takes an answer")
        with self._lock:
            if self._halted.is_set():  # The halt may have cut the agent's work short.
                raise Halted
            if not self.done:
                fields = answers.save_answer(answer, self.transcript.folder)
                fields |= answers.save_deliverables(deliverables, self.transcript.folder)
                self.record("answer", **fields, stop=stop)
                self._end(stop)

    def grade_so_far(self) -> Verdict:
        """Return the grade, once any answer that was handed in has been built."""
        with self._lock:
            if self.transcript.has_unbuilt_answer:
                self._build_answer()
            return super().grade_so_far()

    def _build_answer(self) -> None:
        began = time.monotonic()
        (answer,) = self.transcript.of("answer")
        submission = answers.build_answer(self._task, self.sandbox, answer, self.transcript.folder)
        if self._halted.is_set():  # A halt ends the sandbox's jobs, which is no fault of the script's.
            raise Halted
        names = self.transcript.save_files(submission)
        # Building is part of grading, so the event has no time on the episode's clock.
        self.transcript.add({"event": "built", "submission": names, "tool_seconds": _seconds_since(began)})
        self._open(submission)

    def _unseen_pictures(self) -> int:
        count = 0
        for event in reversed(self.transcript.events):
            if event["event"] == "turn":
                return count
            count += len(event.get("images", ()))
        return 0  # Its agent keeps its own history.

    def _require_same_version(self, task: Task) -> None:
        """Raise if the episode began under another version's prompt and tools, whose scores do not mix."""
        begun = self.transcript.events[0].get("task_version", 1)
        if begun != task.version:
            raise InputError(
                printable(
                    f"{self.transcript.folder}: this episode began at version {begun} of its task, "
                    f"which is now at version {task.version}; name another folder"
                )
            )

    def __exit__(self, *_: object) -> None:
        """Leave the episode open, since only the run ends it, once the agent has returned."""

    @property
    def seconds_left(self) -> float | None:
        """The time that is left, if there is a limit. The tools' time is free, since the load decides it."""
        if self.max_seconds is None:
            return None
        return self.max_seconds - (time.monotonic() - self._clock_start - self.transcript.tool_seconds)

    def refund_time(self, seconds: float) -> None:
        """Give back to the model the seconds that were lost through no fault of its own."""
        self._clock_start += seconds

    def record(self, kind: str, **fields: Any) -> None:
        """Add an event to the transcript, with the time on the episode's clock."""
        if self._price and "usage" in fields:
            fields["usage"] = {**fields["usage"], "cost": self._price.cost_of(fields["usage"])}
        self.transcript.add({"event": kind, "seconds": _seconds_since(self._clock_start), **fields})
        if "usage" in fields:
            self._on_payment(fields["usage"])

    def finish(self, reason: str) -> None:
        """End the episode for a reason other than `submit` or the budget, unless it has ended."""
        with self._lock:
            if not self.done:
                self._end(reason)
                names = self.transcript.submission_names
                listing = {"submission": dict(names)} if len(names) > _MOST_FILES_LISTED else {}
                self.record("end", stop=reason, **listing)

    def answer(self, name: str, arguments: object) -> Reply:
        """Answer one call as any episode does, and record it."""
        with self._lock:
            if self._halted.is_set():
                raise Halted
            seconds_left = self.seconds_left
            if seconds_left is not None and seconds_left <= 0:
                self.finish("time")
            submission_before = self._attempt.submission
            began = time.monotonic()
            reply = super().answer(name, arguments)

            pictures = {f"picture-{number}.png": image for number, image in enumerate(reply.images, 1)}
            picture_names = self.transcript.save_files(pictures)
            submission_fields = self.transcript.save_submission(
                submission_before, self._attempt.submission, is_last=self.done
            )
            self.record(
                "call",
                name=name,
                arguments=_as_json(arguments),
                text=reply.text,
                images=list(picture_names.values()),
                is_error=reply.is_error,
                fault=reply.fault or None,
                calls_left=self.calls_left,
                **submission_fields,
                stop=self._stop,
                tool_seconds=_seconds_since(began),
            )
            return reply


def _seconds_since(start: float) -> float:
    """Return the time that has passed, to the millisecond."""
    return round(time.monotonic() - start, 3)


def _as_json(arguments: object) -> Any:
    """Return the arguments as JSON data where they are valid, and as text where not."""
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
        return json.loads(json.dumps(parsed, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        return str(arguments)
