"""A run plays episodes side by side within its limits, and saves each as it goes. It needs no pytest."""

import queue
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator, Sequence

from steelenv.contract.tasks import Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import Record
from steelenv.runner.agents.agent import Agent, FatalError, RejectedError
from steelenv.runner.episode import budget_of
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.limits import Limit, limits_of
from steelenv.runner.results.prices import Price
from steelenv.runner.results.secrets import redacted
from steelenv.runner.results.transcript import Halted, RecordedEpisode, Transcript
from steelenv.runner.results.usage import Usage, total
from steelenv.sandbox.client import Sandbox

CONCURRENCY = 16
"""So many episodes are played at once by default. They mostly wait on the network, so it is not the cores."""
_TICK = 0.5
"""`play` yields at least once in so many seconds, so that its caller can show progress or stop."""
_CLOSE_TIMEOUT = 0.5
"""Closing waits only this many seconds for the episodes, since a user's own agent cannot be made to stop."""


class Run:
    """One agent's episodes, each of which has a thread of its own."""

    def __init__(
        self,
        agent: Agent,
        folder: RunFolder,
        sandbox: Sandbox,
        concurrency: int = CONCURRENCY,
        max_cost: float | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self.agent = agent
        self.folder = folder
        self.sandbox = sandbox
        self.concurrency = concurrency
        self.limits = limits_of(max_cost, max_tokens)
        payments = folder.payments()
        self.spent = total(payments)
        self.cut_short = ""
        """It says why the run will pay for nothing more, and is empty until that is so."""
        # One unknown amount makes that of `spent` unknown, but the rest still count towards a limit.
        self._counted = {limit: limit.known_amount_in(payments) for limit in self.limits}
        self._payment_lock = threading.Lock()
        self._halted = threading.Event()
        self._ended: queue.SimpleQueue[Record | None] = queue.SimpleQueue()
        self._under_way = 0
        self._threads: list[threading.Thread] = []

    def play(self, episodes: Sequence[tuple[Task, int]]) -> Iterator[Record | None]:
        """Yield each episode's row as it ends, those already graded first, and None while it waits.

        An episode is a task and the number of its repeat.
        """
        waiting: deque[tuple[Task, int]] = deque()
        for task, repeat in episodes:
            if row := self.folder.graded_row((task.id, repeat)):
                yield row
            else:
                waiting.append((task, repeat))
        while True:
            while waiting and self._has_room():
                self._start(*waiting.popleft())
            if not self._under_way:
                return
            try:
                row = self._ended.get(timeout=_TICK)
                self._under_way -= 1
            except queue.Empty:
                row = None
            yield row

    def close(self) -> None:
        """Stop at once. Episodes under way keep their transcripts, and get no row."""
        self._halted.set()
        self.agent.close()
        if self._under_way:
            self.sandbox.close()  # This ends their jobs.
        deadline = time.monotonic() + _CLOSE_TIMEOUT
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        self.folder.close()

    def _start(self, task: Task, repeat: int) -> None:
        # It is a daemon, since a user's own agent cannot be made to stop.
        thread = threading.Thread(target=self._play_and_save, args=(task, repeat), daemon=True)
        thread.start()
        self._threads = [thread, *(other for other in self._threads if other.is_alive())]
        self._under_way += 1

    def _has_room(self) -> bool:
        """Return whether one more episode may start. Each limit must be likely to see them all through."""
        if self._under_way >= self.concurrency or not self.may_pay():
            return False
        return not self._under_way or all(self._leaves_room(limit) for limit in self.limits)

    def _leaves_room(self, limit: Limit) -> bool:
        """Return whether one more episode is likely to fit. Until one has been graded, nobody can tell."""
        rows = list(self.folder.rows.values())  # a copy, since other threads add to it
        usages = [row["usage"] for row in rows if row["error"] is None]
        if not usages:
            return False
        expected = (self._under_way + 1) * limit.known_amount_in(usages) / len(usages)
        return self._counted[limit] + expected <= limit.most

    def may_pay(self) -> bool:
        """Return whether the run may spend any more. It is cut short here when it reaches a limit."""
        for limit in self.limits:
            if not self.cut_short and (reason := limit.reason_to_stop(self._counted[limit])):
                self.cut_short = reason
        return not self.cut_short

    def _check_may_spend(self) -> None:
        if self._halted.is_set() or not self.may_pay():
            raise Halted

    def _count_payment(self, usage: Usage) -> None:
        with self._payment_lock:
            self.spent = total([self.spent, usage])
            for limit in self.limits:
                self._counted[limit] += limit.amount_in(usage) or 0
        self._stop_unless_counted(usage)

    def _stop_unless_counted(self, usage: Usage) -> None:
        """Cut the run short if a limit cannot count this usage, which would otherwise slip past it."""
        for limit in self.limits:
            if limit.amount_in(usage) is None:
                self.cut_short = limit.reason_to_stop(None)

    def _play_and_save(self, task: Task, repeat: int) -> None:
        """Play one episode in its own thread, and always tell `play` that it is over."""
        row = None
        try:
            self.folder.keep_task(task)
            transcript = self._transcript_to_continue(task, repeat)
            outcome = self._outcome(task, transcript)
            if not self._halted.is_set():
                row = self.folder.save(task, repeat, transcript, outcome)
                if row["error"] is None:  # An agent may have reported no payment at all.
                    self._stop_unless_counted(row["usage"])
        except Halted:
            pass
        except Exception as error:
            self.cut_short = printable(redacted(f"the episode of {task.id} cannot be saved: {error}"))
        finally:
            self._ended.put(row)

    def _transcript_to_continue(self, task: Task, repeat: int) -> Transcript:
        """Return the episode's saved transcript, or a new one if that was begun and cannot go on."""
        transcript = self.folder.transcript((task.id, repeat))
        if not transcript.events or transcript.last("stop"):
            return transcript
        if self.agent.can_continue and not _is_stuck(transcript):
            return transcript
        return self.folder.set_aside(transcript)

    def _outcome(self, task: Task, transcript: Transcript) -> Verdict | str:
        """Return the episode's verdict, or an error's message. One that has already ended is only graded."""
        settings = self.folder.settings
        try:
            episode = RecordedEpisode(
                task,
                budget_of(task, settings.budget, settings.picture_size),
                self.sandbox,
                transcript,
                max_seconds=settings.max_seconds,
                halted=self._halted,
                on_payment=self._count_payment,
                opening=self.agent.opening(task, self.sandbox),
                price=Price.parse(settings.price) if settings.price else None,
                pictures=settings.pictures,
                picture_size=settings.picture_size,
            )
            if not episode.done:
                self.agent.play(task, episode, self._check_may_spend)
                episode.finish("returned")
            assert episode.verdict
            return episode.verdict
        except Halted:
            raise
        except BaseException as error:  # a user's own agent may raise anything, even SystemExit
            if self._halted.is_set():
                raise Halted from None
            message = _describe(error)
            if isinstance(error, FatalError):
                self.cut_short = message
            if transcript.events:
                is_rejected = isinstance(error, RejectedError)
                transcript.add({"event": "error", "error": message, "rejected": is_rejected})
            return message


def _is_stuck(transcript: Transcript) -> bool:
    """Return whether the provider has twice in a row rejected the same history, as it then always will."""
    events = [event for event in transcript.events if event["event"] != "failed_request"]
    return [event.get("rejected") for event in events[-2:]] == [True, True]


def _describe(error: BaseException) -> str:
    """Return a foreseen error's message, or any other's traceback, with no secret in it."""
    if isinstance(error, HarnessError | InputError):
        return redacted(str(error))
    return redacted("".join(traceback.format_exception(error)).strip())
