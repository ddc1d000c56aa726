"""Each episode is one test, which passes if its task is solved."""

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
