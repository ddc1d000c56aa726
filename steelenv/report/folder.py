"""Makes a report's folder from saved runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import line
from steelenv.report.csv_files import csv_files
from steelenv.report.early_stops import find_causes, relabel
from steelenv.report.errata import read_errata
from steelenv.report.finding import read_runs
from steelenv.report.labels import label_failures
from steelenv.report.shards import mark_missing_shards
from steelenv.report.site.files import MARKER, SiteFiles
from steelenv.report.site.pages import write_index, write_task_pages
from steelenv.report.summary import summarise
from steelenv.report.tables import make_tables
from steelenv.report.text import as_markdown, for_terminal
from steelenv.report.workers import Workers
from steelenv.storage import write_atomically


@dataclass(frozen=True, kw_only=True)
class WrittenReport:
    text: str
    """This is what the terminal shows."""
    is_whole: bool
    """Whether it holds every row of its runs."""


def make_report(
    folders: Sequence[Path],
    out: Path,
    *,
    errata_files: Sequence[Path],
    k: int | None,
    with_html: bool,
    isolation: str,
) -> WrittenReport:
    """Write the report of the runs in these folders to `out`."""
    _require_replaceable(out)
    errata = read_errata(errata_files)
    losses: list[str] = []
    runs = read_runs(folders, losses)
    notices = [*losses, *mark_missing_shards(runs)]
    episodes = [episode for run in runs for episode in run.episodes]
    if not episodes:
        raise InputError(printable(" ".join(["there is no episode to report.", *notices])))
    site = SiteFiles(out)

    try:
        label_failures(runs, Workers(isolation, notices))
    except HarnessError as error:
        notices.append(f"New failures are not labelled: {error}.")
    notices += find_causes(episodes)
    relabel(episodes)
    report = summarise(runs, errata, k, notices)
    report["whole"] = not losses

    if with_html:  # These pages come first, so that every other file has their notices.
        page_notices = write_task_pages(site, report, episodes, isolation)
        report["notices"] += [printable(notice) for notice in page_notices]
    tables = make_tables(report)
    write_atomically(out / "report.json", line(report, indent=1))
    write_atomically(out / "report.md", as_markdown(report, tables).encode())
    for name, content in csv_files(report, episodes).items():
        write_atomically(out / name, content)
    written = "report.md, report.json and CSV files"
    if with_html:
        write_index(site, report, tables, episodes)
        written = f"index.html, {written}"
    site.remove_stale_files()

    last_line = printable(f"Written to {out}: {written}.")
    return WrittenReport(text=f"{for_terminal(report, tables)}\n\n{last_line}", is_whole=not losses)


def _require_replaceable(out: Path) -> None:
    """Raise unless the folder is new, empty or an earlier report."""
    if not out.exists() or (out / MARKER).exists():
        return
    if not out.is_dir() or any(out.iterdir()):
        raise InputError(printable(f"{out}: it is neither empty nor a report; name another with --out"))
