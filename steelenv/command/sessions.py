"""Opens the episode that `steelenv play` and `steelenv mcp` keep in a folder between commands."""

import sys
from argparse import Namespace
from pathlib import Path

from steelenv.jobs.project import Project
from steelenv.registry import find_task, open_project
from steelenv.runner.external_session import ExternalSession
from steelenv.runner.results.folder import RUNS
from steelenv.runner.results.manifest import saved_manifest
from steelenv.runner.results.settings import Settings
from steelenv.sandbox.client import shared_sandbox


def open_session(options: Namespace, harness: str) -> ExternalSession:
    """Return the session that the options name, which the caller must close.

    The budget and the player's name are kept from the folder's first command.
    """
    project = None if options.project is None else open_project(options.project, options.sandbox)
    task = find_task(options.task, project)
    path = options.out or Path(RUNS, f"{harness}-{task.id}")
    saved = saved_manifest(path).get("settings", {})
    if project and not saved:
        _mention_warnings(project)
    settings = Settings(
        model=options.name or saved.get("model", "player"),
        harness=harness,
        isolation="none",  # A player may have a shell, and could read the key whatever the sandbox does.
        budget=saved.get("budget") if options.budget is None else options.budget,
    )
    return ExternalSession(task, path, settings, shared_sandbox(options.sandbox))


def _mention_warnings(project: Project) -> None:
    """Print only how many warnings the job has, since one may quote the key to the player."""
    count = len(project.faults) + len(project.warnings())
    if count:
        print(f"steelenv: warnings about this job: {count}. `steelenv check` lists them.", file=sys.stderr)
