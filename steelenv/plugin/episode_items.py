"""Each episode is one test, which passes if its task is solved."""

from collections.abc import Generator
from pathlib import Path

import pytest

from steelenv.contract.tasks import Task
from steelenv.errors import printable
from steelenv.plugin.collection import TaskItem
from steelenv.records import Record


class EpisodeTest(TaskItem):
    """The test of one episode. It only reports the row, which it is given before it runs."""

    task: Task
    repeat: int
    row: Record
    folder: Path

    def setup(self) -> None:
        """Raise an episode's error here, so that pytest counts it apart from the failures."""
        self.user_properties += [(name, self.row.get(name)) for name in ("reward", "stop", "folder")]
        if self.row["error"] is not None:
            self._fail(self.row["error"])

    def runtest(self) -> None:
        if not self.row["solved"]:
            self._fail(self.row["verdict"])

    def _fail(self, text: str) -> None:
        lines = [*text.split("\n"), f"stop: {self.row['stop'] or 'error'}; saved in {self.folder}"]
        pytest.fail("\n".join(printable(line) for line in lines), pytrace=False)


class EpisodeTimes:
    """A pytest plugin that gives each test its episode's time, for JUnit and `--durations`."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # A remote worker's test has no row if its episode could not be played.
        if isinstance(item, EpisodeTest) and hasattr(item, "row"):
            deciding_phase = "call" if item.row["error"] is None else "setup"
            report.duration = item.row["seconds"] if report.when == deciding_phase else 0
        return report
