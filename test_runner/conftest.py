"""These fixtures serve the tests of the runner and of every front end."""

import os
import shutil
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from steelenv import Episode
from steelenv.command import main
from steelenv.contract.discovery import families
from steelenv.families.modelling.folders import FIXTURES
from steelenv.records import read_lines
from steelenv.registry import find_task
from steelenv.runner.agents import provider_errors
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.run import Run
from steelenv.sandbox.client import shared_sandbox
from test_runner.stand_in import MODELS, StandIn
from test_verifier.nc1_text import PLATE, nc1

EXAMPLE_FAMILY = Path(__file__).parents[1] / "docs" / "example_family.py"
PROVIDER_VARIABLES = (
    "ANTHROPIC_",
    "AWS_",
    "AZURE_",
    "GEMINI_",
    "GOOGLE_",
    "OLLAMA_",
    "OPENAI_",
    "OPENROUTER_",
    "VLLM_",
)


@pytest.fixture
def job(tmp_path):
    """Return a user's folder: two sound files of one mark, an unsupported one, a damaged one and litter."""
    folder = tmp_path / "My Job"
    (folder / "rev B").mkdir(parents=True)
    shutil.copy(FIXTURES / "p1.nc1", folder / "p1.nc1")
    (folder / "rev B" / "p1 (new).NC1").write_text(nc1(PLATE, "BO\n  v 50 30 18"))
    (folder / "pipe.nc").write_text(nc1(("RO60", "RO", 200, 60, 60, 3, 3, 0), "BO\n  v 50 20 10"))
    (folder / "cut [1].nc1").write_text(nc1(PLATE).removesuffix("EN\n"))
    (folder / "notes.txt").write_text("not a piece")
    (folder / "._p1.nc1").write_bytes(b"\0\5\x16\7")
    return folder


@pytest.fixture(autouse=True)
def _no_real_provider(monkeypatch):
    """Keep a maintainer's own keys and servers from every test."""
    for name in list(os.environ):
        if name.startswith(PROVIDER_VARIABLES):
            monkeypatch.delenv(name)
    # The clouds' SDKs would otherwise read the home folder, and then ask the machine's metadata server.
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture(autouse=True)
def _families_are_loaded():
    """Load the families before pytester could, which would unload their modules but leave them cached."""
    families()


@pytest.fixture
def example_family(tmp_path, monkeypatch):
    """Install the docs' family, `grips`, for any new process, and return the folder that it is in.

    It loads no CAD kernel, which saves seconds in a test that is about the run and not about its tasks.
    """
    site = tmp_path / "site"
    metadata = site / "grips-1.0.dist-info"
    metadata.mkdir(parents=True)
    shutil.copy(EXAMPLE_FAMILY, site / "grips.py")
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: grips\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[steelenv.families]\ngrips = grips:Grips\n")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    return site


@pytest.fixture
def sandbox():
    """Return the process's one sandbox, whose servers stay warm from test to test."""
    return shared_sandbox("full")


@pytest.fixture
def episode():
    """Yield an episode whose task is a plain plate."""
    with Episode(find_task("S1-p1-L0")) as episode:
        yield episode


@pytest.fixture
def server():
    """Yield a stand-in for the providers' servers, on loopback."""
    with StandIn() as server:
        yield server


@pytest.fixture
def evaluate(tmp_path, sandbox, server, monkeypatch):
    """Return a function that plays a run in this process, and gives its rows. Each call resumes the last."""
    monkeypatch.setattr(provider_errors, "FIRST_WAIT", 0.001)

    def evaluate(model="chat", tasks=("S1-p2-L0",), max_cost=None, concurrency=16, **settings):
        url = server.url(model) if model in MODELS else settings.get("base_url")
        shared = {field.name for field in fields(AgentOptions)} & settings.keys()
        options = AgentOptions(**{name: settings[name] for name in shared} | {"base_url": url})
        agent = choose_agent(MODELS.get(model, model), options, tmp_path)
        tasks = [find_task(task) if isinstance(task, str) else task for task in tasks]
        settings = Settings(model=model, harness=agent.harness, isolation="full", **{"budget": 32} | settings)
        folder = RunFolder(tmp_path / "run", settings, resume=True)
        evaluate.run = Run(agent, folder, sandbox, concurrency, max_cost)
        with closing(evaluate.run):
            folder.plan(tasks)
            list(evaluate.run.play([(task, 1) for task in tasks]))
        return read_lines(tmp_path / "run" / "results.jsonl")

    return evaluate


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Return a function that runs `steelenv` in this process, and gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def drawn_job(tmp_path):
    """Return a user's folder, in which plate p2 has a PDF of two pages and p1 is kept to its tables."""
    folder = tmp_path / "J7"
    folder.mkdir()
    (folder / "steelenv-matches.csv").write_text("nc1,drawing,tier\np1.nc1,,L1\n")
    for mark in ("p1", "p2"):
        shutil.copy(FIXTURES / f"{mark}.nc1", folder)
    sheet = Canvas(str(folder / "P2.PDF"), pagesize=(1224, 792))
    sheet.setFillColorRGB(1, 0, 0)
    sheet.rect(0, 594, 306, 198, stroke=0, fill=1)  # the top left sixteenth
    sheet.setFillColorRGB(0, 0, 0)
    sheet.drawString(700, 300, "TEXT LAYER 5/8")
    for line in range(20):  # too fine for a whole page's picture
        sheet.rect(1102 + line * 0.6, 0, 0.3, 80, stroke=0, fill=1)
    sheet.showPage()
    sheet.setPageSize((612, 792))
    sheet.setPageRotation(90)
    sheet.showPage()
    sheet.save()
    return folder
