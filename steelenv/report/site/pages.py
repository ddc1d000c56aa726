"""Writes the index, and a page for each task."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING, PROMPT
from steelenv.errors import HarnessError, InputError
from steelenv.records import Record
from steelenv.report.cells import TextTable
from steelenv.report.conditions import short_hash
from steelenv.report.grouping import group_by
from steelenv.report.notices import abridge
from steelenv.report.runs import SavedEpisode
from steelenv.report.site import charts
from steelenv.report.site.files import INDEX, TASKS, SiteFiles
from steelenv.report.site.pictures import submission_pictures, task_pictures
from steelenv.report.site.rendering import page_name, render
from steelenv.report.text import footer
from steelenv.report.workers import Workers
from steelenv.runner.agents.turns import CUT_OFF

T = TypeVar("T")
_LOG_BYTES_SHOWN = 20_000
"""A command's log may have megabytes, so a page shows only so much of its end, and links to the rest."""


@dataclass(frozen=True, kw_only=True)
class _TextFile:
    name: str
    link: str
    end: str
    is_long: bool
    """Whether it has more than its `end`."""


def write_index(
    site: SiteFiles, report: Record, tables: Mapping[str, TextTable], episodes: Sequence[SavedEpisode]
) -> None:
    by_task = sorted(
        episodes, key=lambda episode: (episode.task_name, episode.leaderboard_name, episode.row.repeat)
    )
    html = render(
        "index.html",
        report=report,
        tables=tables,
        episodes=by_task,
        cost=charts.cost_against_score(report),
        reaches=charts.solved_against_size(report),
        frontier=charts.frontier_chart(report),
        curve=charts.saturation_curve(report),
        system_prompts=_system_prompts(episodes),
        footer=footer(report),
    )
    site.write_page(INDEX, html)


def _system_prompts(episodes: Sequence[SavedEpisode]) -> dict[str, str]:
    """Return the text of each system prompt, by the hash that stands for it in the name of a row."""
    runs = dict.fromkeys(episode.run for episode in episodes)
    return {short_hash(text): text for run in runs if (text := run.settings.get("system"))}


def write_task_pages(
    site: SiteFiles, report: Record, episodes: Sequence[SavedEpisode], isolation: str
) -> list[str]:
    """Write each task's page, and return notices of whatever a page has to do without."""
    places = {entry["name"]: place for place, entry in enumerate(report["leaderboard"])}
    ranked = sorted(episodes, key=lambda episode: (places[episode.leaderboard_name], episode.row.repeat))
    by_task = group_by(ranked, lambda episode: episode.task_name)

    notices: list[str] = []
    workers = Workers(isolation, notices)
    pictures, overlays = {}, {}
    try:
        one_of_each_task = [same_task[0] for same_task in by_task.values()]
        for episode, files in workers.run("Drawing tasks", task_pictures, one_of_each_task):
            pictures[episode.task_name] = site.add_pictures(files)
        submitted = [episode for episode in episodes if episode.row.submission]
        for episode, files in workers.run("Drawing overlays", submission_pictures, submitted):
            overlays[episode] = site.add_pictures(files)
    except HarnessError as error:
        notices.append(f"No pictures are drawn: {error}.")

    suspects = group_by(report["audit"]["agreements"], lambda agreement: agreement["task"])
    reader = _PageReader(site)
    for task_name, same_task in by_task.items():
        html = render(
            "task.html",
            task=task_name,
            episodes=same_task,
            suspects=suspects.get(task_name, []),
            prompt=reader.prompt(same_task[0]),
            pdf=reader.drawing_link(same_task[0]),
            keys=reader.key_texts(same_task[0]),
            steps={episode: reader.steps(episode) for episode in same_task},
            pictures=pictures.get(task_name, {}),
            overlays=overlays,
        )
        site.write_page(f"{TASKS}/{page_name(task_name)}", html)
    return notices + abridge(reader.notices)


def _files_of(event: Record) -> list[object]:
    """Return the names of the files that a command left: its notes, or the deliverables beside its script."""
    files, deliverables = event.get("files"), event.get("deliverables")
    if isinstance(deliverables, dict):  # A workbook is no text.
        return [name for name in deliverables.values() if not str(name).endswith(".xlsx")]
    return files if isinstance(files, list) else []


class _PageReader:
    """Reads the parts of a task's page from its runs. A part that cannot be read is empty, with a notice."""

    def __init__(self, site: SiteFiles) -> None:
        self._site = site
        self.notices: list[str] = []

    def prompt(self, episode: SavedEpisode) -> str:
        return self._try(lambda: episode.read_task_file(PROMPT), b"").decode(errors="replace")

    def drawing_link(self, episode: SavedEpisode) -> str | None:
        """Copy the task's drawing, if it has one, into the site, and return its link."""

        def copy() -> str | None:
            if not (episode.task_folder / DRAWING).exists():
                return None
            return self._site.add_file(episode.read_task_file(DRAWING), ".pdf")

        return self._try(copy, None)

    def key_texts(self, episode: SavedEpisode) -> dict[str, str]:
        """Return the text of the key's main files, which match the family's first pattern, by name."""

        def read() -> dict[str, str]:
            task = episode.saved_task()
            pattern = family_named(task.family).key_files[0]
            return {
                name: content.decode(errors="replace")
                for name, content in task.key.items()
                if fnmatchcase(name, pattern)
            }

        return self._try(read, {})

    def steps(self, episode: SavedEpisode) -> list[Record]:
        """Return the events of the episode's transcript, as the page shows them."""
        return self._try(lambda: [self._step(episode, event) for event in episode.events()], [])

    def _step(self, episode: SavedEpisode, event: Record) -> Record:
        """Return an event with its code apart from its other arguments, and with links for its pictures.

        No field of a transcript has been checked, so each may hold anything.
        """
        arguments, code = event.get("arguments"), None
        if isinstance(arguments, dict) and isinstance(arguments.get("code"), str):
            arguments = dict(arguments)
            code = arguments.pop("code")
        arguments_text = json.dumps(arguments, ensure_ascii=False) if arguments else ""
        links = []
        if isinstance(event.get("images"), list):
            for name in event["images"]:
                if link := self._picture_link(episode, str(name)):
                    links.append(link)
        step = event | {"code": code, "arguments": arguments_text, "images": links}
        step["is_cut_off"] = event.get("stop_reason") in CUT_OFF
        step["calls"] = json.dumps(event["calls"], ensure_ascii=False) if event.get("calls") else ""
        step["log"] = self._text_file(episode, event["log"]) if event.get("log") else None
        step["files"] = [file for name in _files_of(event) if (file := self._text_file(episode, name))]
        return step

    def _text_file(self, episode: SavedEpisode, name: object) -> _TextFile | None:
        """Copy a file of the episode's into the site. As `.txt`, no browser runs what it holds."""

        def copy() -> _TextFile:
            content = episode.run.read(episode.row.folder, str(name))
            return _TextFile(
                name=str(name),
                link=self._site.add_file(content, ".txt"),
                end=content[-_LOG_BYTES_SHOWN:].decode(errors="replace"),
                is_long=len(content) > _LOG_BYTES_SHOWN,
            )

        return self._try(copy, None)

    def _picture_link(self, episode: SavedEpisode, name: str) -> str | None:
        return self._try(
            lambda: self._site.add_file(episode.run.read(episode.row.folder, name), ".png"), None
        )

    def _try(self, read: Callable[[], T], fallback: T) -> T:
        try:
            return read()
        except (InputError, OSError, RecursionError) as error:  # Arguments may be nested too deeply to write.
            self.notices.append(f"{error}. The task's page is without it.")
            return fallback
