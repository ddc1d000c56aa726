"""An external session is an episode whose agent is outside steelenv: in a terminal, MCP or Inspect."""

from pathlib import Path

from steelenv.contract.tasks import Task
from steelenv.contract.verdicts import Verdict
from steelenv.records import Record
from steelenv.runner.episode import Episode
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.sandbox.client import Sandbox


class ExternalSession:
    """One episode in a run's folder, which goes on from whatever that folder already holds of it.

    The folder is locked until the session is closed.
    """

    def __init__(self, task: Task, path: Path, settings: Settings, sandbox: Sandbox, repeat: int = 1) -> None:
        # A bad budget or task raises here, before it could leave a folder behind.
        pictures, size = settings.pictures, settings.picture_size
        budget = Episode(
            task, settings.budget, sandbox=sandbox, pictures=pictures, picture_size=size
        ).calls_left
        self.task = task
        self.repeat = repeat
        self.sandbox = sandbox
        self.folder = RunFolder(path, settings, resume=True)
        try:
            self.folder.plan([task], may_grow=True)
            transcript = self.folder.transcript((task.id, repeat))
            self.episode = RecordedEpisode(
                task, budget, sandbox, transcript, pictures=pictures, picture_size=size
            )
        except BaseException:
            self.close()
            raise

    def row(self) -> Record | None:
        """Return the episode's row, and save it if it is new, or return None until the episode has ended.

        The key reaches the folder only with the row, since the agent may be able to read the folder.
        """
        saved = self.folder.rows.get((self.task.id, self.repeat))
        if saved is not None:
            return saved
        verdict = self.episode.verdict
        if verdict is None:
            return None
        outcome: Verdict | str = verdict
        if not verdict.solved and (error := self._unresolved_tool_error()):
            outcome = error  # The failure may not be the agent's, so it is not scored.
        return self.folder.save(self.task, self.repeat, self.episode.transcript, outcome)

    def close(self) -> None:
        self.folder.close()

    def _unresolved_tool_error(self) -> str | None:
        """Return a fault of ours in a tool that has not answered since, if there is one."""
        last_error_by_tool = {}
        for event in self.episode.transcript.events:
            if event["event"] in ("call", "error") and "name" in event:
                last_error_by_tool[event["name"]] = event.get("error")
        return next((error for error in last_error_by_tool.values() if error), None)
