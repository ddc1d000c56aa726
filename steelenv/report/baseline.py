"""A baseline is a saved run, or the shards of one, with which a later run is paired task by task."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from steelenv.contract.pictures import MEGAPIXELS, require_size
from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.records import Record
from steelenv.report.drops import Pair, Tries
from steelenv.report.errata import apply_errata, read_errata
from steelenv.report.finding import read_runs
from steelenv.report.grouping import group_by
from steelenv.report.leaderboard import leaderboard_rows
from steelenv.report.runs import SavedEpisode
from steelenv.report.shards import mark_missing_shards
from steelenv.runner.episode import prompt_of


class Baseline:
    """The graded episodes that a folder holds. It raises unless they are one run, with no row lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        losses: list[str] = []
        try:
            runs = read_runs([path], losses)
        except OSError as error:
            raise self._error(f"it cannot be read: {error}") from None
        if losses:
            raise InputError(printable(f"the baseline cannot be used: {_cause_in(losses[0])}"))
        episodes = [episode for run in runs for episode in run.episodes]
        if not any(episode.is_graded for episode in episodes):
            raise self._error("it has no graded episode")
        apply_errata(episodes, read_errata([]))
        entrants = leaderboard_rows(episodes)
        if len(entrants) > 1:
            first, second = (entrant.episodes[0].run.name for entrant in entrants[:2])
            raise self._error(f"it holds runs that are not shards of one, such as {first} and {second}")
        self.model = episodes[0].row.model
        self.is_partial = bool(mark_missing_shards(runs)) or any(run.is_partial for run in runs)
        graded = [episode for episode in entrants[0].scored if episode.is_graded]
        self._graded = group_by(graded, lambda episode: episode.row.task_id)

    def require_comparable(self, tasks: Sequence[Task]) -> None:
        """Raise unless it has graded some of these tasks, each just as it is today."""
        shared = [task for task in tasks if task.id in self._graded]
        if tasks and not shared:
            raise self._error(
                f"it has graded none of this run's tasks: it has {min(self._graded, default='none')}, "
                f"and this run has {tasks[0].id}"
            )
        for task in shared:
            self._require_same_version(task, self._graded[task.id][0])
        for task in shared:  # This draws each sheet, so it comes last.
            self._require_same_digest(task, self._graded[task.id][0])

    def pair_with(self, rows: Iterable[Record]) -> list[Pair]:
        """Return a pair for each task of these rows that it has graded."""
        pairs = []
        for task_id, same_task in group_by(rows, lambda row: str(row["task_id"])).items():
            graded = [row for row in same_task if row["error"] is None]
            after = Tries(solved=sum(1 for row in graded if row["solved"]), graded=len(graded))
            if task_id in self._graded:
                pairs.append(self._pair(task_id, after, errors=len(same_task) - len(graded)))
        return pairs

    def pair_with_failures(self, tasks: Iterable[Task], repeats: int) -> list[Pair]:
        """Return the pairs of a run that fails every episode of these tasks."""
        failed = Tries(solved=0, graded=repeats)
        return [self._pair(task.id, failed, errors=0) for task in tasks if task.id in self._graded]

    def _pair(self, task_id: str, after: Tries, errors: int) -> Pair:
        episodes = self._graded[task_id]
        before = Tries(solved=sum(1 for episode in episodes if episode.row.solved), graded=len(episodes))
        return Pair(task_id=task_id, cluster=episodes[0].cluster, before=before, after=after, errors=errors)

    def _require_same_version(self, task: Task, episode: SavedEpisode) -> None:
        if not task.version == episode.row.task_version == episode.row.grader_version:
            raise self._error(
                f"its {task.family} tasks are {episode.version}, and this run's are v{task.version}. "
                "Their scores do not mix, so play the baseline again"
            )

    def _require_same_digest(self, task: Task, episode: SavedEpisode) -> None:
        """A digest covers the prompt, so this poses the task as the baseline did, whatever this run does."""
        settings = episode.run.settings
        size = settings.get("picture_size", MEGAPIXELS)
        try:
            require_size(size)
        except InputError as error:
            raise self._error(str(error)) from None
        try:
            prompt = prompt_of(task, episode.row.budget, settings.get("pictures"), size)
            digest = task.digest(prompt.encode())
        except InputError:
            return  # A user's bad file costs only its own task, whose episodes will be errors.
        if digest != episode.row.task_digest:
            raise self._error(f"its task {task.id} has another prompt, key or drawing than this run's")

    def _error(self, cause: str) -> InputError:
        return InputError(printable(f"the baseline cannot be used: {self.path}: {cause}"))


def _cause_in(loss: str) -> str:
    """Return a reader's notice without its last words, which say how a report would make do."""
    for ending in (". It is left out.", ". The run is left out.", ". So it is not known whether"):
        loss = loss.partition(ending)[0]
    return loss
