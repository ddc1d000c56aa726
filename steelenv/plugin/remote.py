"""Under `--tx`, pytest-xdist's workers play the episodes, and send each one back inside its test's report."""

import tempfile
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict, cast

import pytest

from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.plugin.collection import TaskItem
from steelenv.plugin.episode_items import EpisodeTest
from steelenv.plugin.evaluation import Evaluation, as_usage_error
from steelenv.plugin.flag_sources import flags_to_send
from steelenv.plugin.progress import Progress, short_path
from steelenv.records import Record
from steelenv.runner.results.folder import EpisodeId, RunFolder
from steelenv.runner.results.limits import limits_of, reason_to_stop
from steelenv.runner.results.packed_episode import PackedEpisode
from steelenv.runner.results.usage import total
from steelenv.runner.run import Run

_EPISODE_ATTRIBUTE = "steelenv_episode"
"""A test's report carries its packed episode in this attribute, which xdist passes on."""
_REPORTED_FIELDS = ("reward", "solved", "verdict", "error", "stop", "folder", "seconds")
"""An `EpisodeTest` reads only these fields of its row."""
_MOST_CRASHES = 2
"""An episode under which so many workers have died is taken for the cause, and is given to no other."""


class _WorkerInput(TypedDict):
    """What the controller tells each worker. It is a dict, since xdist sends only plain data."""

    flags: Record
    settings: Record
    folder: str
    """It is the run's folder on the controller, for messages."""
    graded: dict[EpisodeId, Record]
    """These episodes of a resumed run are reported, but not played again."""


class Controller(Evaluation):
    """The plugin of the process that hands out the episodes. It alone has the run's folder."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self._episodes_by_name = {
            self.item_name(task, repeat): (task, repeat) for task, repeat in self.episodes()
        }
        self._crashes: Counter[str] = Counter()
        self._live_line = ExitStack()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionstart(self) -> Generator[None]:  # type: ignore[override]
        """Open the run's folder, and then let xdist start the workers."""
        self.check_gate([])
        stack = ExitStack()
        self.config.add_cleanup(stack.close)
        with as_usage_error():
            self.folder = self.open_folder(stack)
        self.spent = total(self.folder.payments())
        if reason := self._reason_to_stop():
            raise pytest.UsageError(f"steelenv: {reason}")

        self._xdist = cast(Any, self.config.pluginmanager.get_plugin("dsession"))
        self._clone_node = self._xdist._clone_node
        self._xdist._clone_node = self._try_to_replace_worker
        try:
            yield
        except Exception as error:  # execnet raises whatever its transport does
            cause = f"the workers cannot be started: {type(error).__name__}: {error}"
            raise pytest.UsageError(printable(f"steelenv: {cause}")) from None

    def pytest_configure_node(self, node: Any) -> None:
        graded = {}
        for episode_id, row in self.folder.rows.items():
            if row["error"] is None:
                graded[episode_id] = {name: row[name] for name in _REPORTED_FIELDS}
        node.workerinput["steelenv"] = _WorkerInput(
            flags=flags_to_send(self.options),
            settings=asdict(self.settings),
            folder=str(short_path(self.folder.path, self.config)),
            graded=graded,
        )

    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        """Start the live line once the first worker has said which episodes are selected."""
        self.is_empty_shard = not ids and bool(self.options.steelenv_shard)
        if self.progress is None:
            episodes = [self._episode_of(nodeid) for nodeid in ids]
            self.check_gate(task for task, _ in episodes)
            self.progress = Progress(self.config, self, [(task.id, repeat) for task, repeat in episodes])
            self._live_line.enter_context(self.progress.live())

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:  # type: ignore[override]
        """Let xdist run its loop, and call the run interrupted if that leaves an episode unplayed."""
        with self._live_line:
            try:
                result = yield
            except RuntimeError:  # xdist raises this when it has no worker left
                if self._xdist._active_nodes:
                    raise
                result = None
        if not (result and self.progress and self.progress.is_complete):
            raise session.Interrupted("workers died, and some episodes were not played")
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Save the episode that a report brings, and stop the workers at a limit on cost or tokens."""
        if report.when != "setup" or self.progress is None:
            return
        task, repeat = self._episode_of(report.nodeid)
        if archive := vars(report).pop(_EPISODE_ATTRIBUTE, None):
            self._receive(task, PackedEpisode.parse(archive, report.nodeid), report)
        if row := self.folder.rows.get((task.id, repeat)):
            self.progress.update(row)
        if not self.progress.is_complete and not self._xdist.shouldstop:
            self._xdist.shouldstop = self._reason_to_stop()

    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """Give a dead worker's episode to another, unless it has come back or may be what kills them."""
        self._crashes[crashitem] += 1
        task, repeat = self._episode_of(crashitem)
        saved = self.folder.rows.get((task.id, repeat))
        has_come_back = self.progress is not None and any(row is saved for row in self.progress.rows)
        if not has_come_back and self._crashes[crashitem] < _MOST_CRASHES:
            report.outcome = "rerun"
            sched.mark_test_pending(crashitem)

    def _episode_of(self, nodeid: str) -> tuple[Task, int]:
        name = nodeid.rpartition("::")[2]
        if name not in self._episodes_by_name:
            raise pytest.UsageError(printable(f"steelenv: a worker has {name}, which this machine has not"))
        return self._episodes_by_name[name]

    def _receive(self, task: Task, episode: PackedEpisode, report: pytest.TestReport) -> None:
        """Save a worker's episode. It becomes an error if the worker's task was not the same as ours."""
        digest = self.folder.keep_task(task)
        if episode.row.task_digest != digest:
            cause = "the worker's prompt, key or drawing differs from this machine's"
            episode = replace(episode, row=episode.row.changed(cause, task_digest=digest))
            report.outcome = "failed"
            report.longrepr = cause
        self.folder.receive(episode)
        self.spent = total([self.spent, episode.row.usage])

    def _reason_to_stop(self) -> str:
        limits = limits_of(self.options.steelenv_max_cost, self.options.steelenv_max_tokens)
        return reason_to_stop(limits, self.spent)

    def _try_to_replace_worker(self, node: Any) -> None:
        """Replace a dead worker if its machine answers. xdist itself would end the run if it did not."""
        try:
            self._clone_node(node)
        except Exception as error:
            self._xdist.report_line(printable(f"it cannot be replaced ({error}), so the others go on"))


class RemoteEpisodeTest(EpisodeTest):
    """The test of one episode on a worker, where it is played as the test is set up."""

    worker: "Worker"

    def setup(self) -> None:
        self.row = self.worker.play_one(self.task, self.repeat, self.session)
        self.folder = Path(self.worker.from_controller["folder"], self.row["folder"])
        super().setup()


class Worker(Evaluation):
    """The plugin of a process that plays one episode at a time, in a temporary run of its own."""

    item_class = RemoteEpisodeTest

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.from_controller: _WorkerInput = config.workerinput["steelenv"]  # type: ignore[attr-defined]
        self._unsent_episode = b""

    def pytest_sessionstart(self) -> None:
        """Do nothing yet, since xdist passes an error on to the controller only once collection has begun."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self) -> None:
        with as_usage_error("a worker: "):
            self._require_same_settings()
            self.prepare()
            stack = ExitStack()
            self.config.add_cleanup(stack.close)
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="steelenv-")))
            folder = RunFolder(path, self.settings, resume=False)
            self._run = stack.enter_context(closing(Run(self.agent, folder, self.sandbox)))

    def make_items(self, parent: pytest.Collector) -> Iterator[TaskItem]:
        for item in super().make_items(parent):
            assert isinstance(item, RemoteEpisodeTest)
            item.worker = self
            yield item

    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Leave the loop to xdist, which hands this worker its items."""

    def play_one(self, task: Task, repeat: int, session: pytest.Session) -> Record:
        """Play an episode, return its row, and pack it for the next report."""
        if graded := self.from_controller["graded"].get((task.id, repeat)):
            return dict(graded)
        rows = [row for row in self._run.play([(task, repeat)]) if row]
        if self._run.cut_short:
            session.shouldstop = self._run.cut_short
        if not rows:
            pytest.fail(self._run.cut_short, pytrace=False)
        (row,) = rows
        self._unsent_episode = bytes(PackedEpisode.of(self._run.folder.path, row, with_task=False))
        return row

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self._unsent_episode:
            setattr(report, _EPISODE_ATTRIBUTE, self._unsent_episode)
            self._unsent_episode = b""
        return report

    def _require_same_settings(self) -> None:
        for name, value in asdict(self.settings).items():
            wanted = self.from_controller["settings"].get(name)
            if value != wanted:
                raise InputError(printable(f"its {name} is {value!r}, and not {wanted!r}"))


class FailedWorker:
    """The plugin of a worker that cannot read its tasks. It raises the error once xdist can pass it on."""

    def __init__(self, error: Exception) -> None:
        self.error = error

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        raise pytest.UsageError(f"steelenv: a worker: {self.error}")
