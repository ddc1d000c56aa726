"""These fixtures play a command in this process, in a home and a temporary folder of the test's own."""

from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from steelenv.jobs.cache import cache_folder
from steelenv.records import read_lines
from steelenv.registry import find_task
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.command import hidden
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.results import secrets
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.run import Run
from steelenv.sandbox.client import shared_sandbox


@dataclass
class Played:
    """A run that has ended."""

    path: Path
    cut_short: str

    @property
    def rows(self):
        return read_lines(self.path / "results.jsonl")

    @property
    def row(self):
        [row] = self.rows
        return row

    @property
    def folder(self):
        return self.path / self.row["folder"]

    @property
    def log(self):
        return (self.folder / "command.log").read_text()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Return the user's home, in which pytest is started."""
    monkeypatch.setenv("STEELENV_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(secrets, "_kept_secrets", set())
    (tmp_path / "home" / "shared").mkdir(parents=True)
    # Other tests' folders come and go there, and take most of an episode's time to search.
    search = hidden._search
    monkeypatch.setattr(
        hidden, "_search", lambda place: search(place) if place.is_relative_to(tmp_path) else ()
    )
    return tmp_path / "home"


@pytest.fixture
def shared(home):
    """Return a folder of the home that holds nothing hidden, in which a command can leave word for a test."""
    return home / "shared"


@pytest.fixture
def play(home):
    """Return a function that has a command play some tasks. Each call resumes the last."""

    def play(command, tasks=("S1-p2-L0",), isolation="full", hidden=(), concurrency=16, **settings):
        path = home / "runs" / "this"
        options = AgentOptions(isolation=isolation, hidden=(path, *hidden))
        agent = choose_agent(f"cmd:{command}", options, home)
        tasks = [task_named(task) if isinstance(task, str) else task for task in tasks]
        settings = Settings(
            model="test", harness=agent.harness, isolation=isolation, **{"budget": None} | settings
        )
        folder = RunFolder(path, settings, resume=True)
        with closing(Run(agent, folder, shared_sandbox(isolation), concurrency)) as run:
            folder.plan(tasks)
            list(run.play([(task, repeat + 1) for repeat in range(settings.repeats) for task in tasks]))
        return Played(path, run.cut_short)

    return play


task_named = cache(find_task)
