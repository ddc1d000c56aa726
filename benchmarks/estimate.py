"""Checks `--steelenv-estimate` against played episodes, whose text SmolLM2's tokenizer counts.

With no argument, the stand-in plays oracles through the real loop. With the folders of runs, such as those of
`steelenv play`, it checks what their agents did. Neither has any reasoning, so the effort is `none`.
"""

import io
import json
import sys
import tempfile
from base64 import b64decode
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from PIL import Image
from tokenizers import Tokenizer

from steelenv import load_tasks
from steelenv.contract.discovery import family_named
from steelenv.contract.scripts import Call, replies
from steelenv.contract.tasks import Task
from steelenv.report.finding import read_runs
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.episode import Episode
from steelenv.runner.estimate.forecast import PlannedEpisode, forecast
from steelenv.runner.estimate.habits import LONG, SHORT, turns_of
from steelenv.runner.estimate.models import ModelFacts
from steelenv.runner.estimate.work import ColdSandbox, work_in
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.run import Run
from steelenv.sandbox.client import Sandbox, shared_sandbox
from test_runner.stand_in import Request, StandIn, Turn

TIERS = ("L0", "L1", "L3", "L4", "L5", "A1", "D1", "F1")
TASKS_OF_A_TIER = 3
PIXELS_TO_A_TOKEN = 28 * 28
"""Qwen's vision models count so, which is neither of the estimate's rules."""
SETTINGS = Settings(model="stand-in", harness="steelenv", isolation="full", budget=None, effort="none")


@cache
def tokenizer() -> Tokenizer:
    return Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


@cache
def tokens_in(text: str) -> int:
    return len(tokenizer().encode(text).ids)


def tokens_of_picture(picture: bytes) -> int:
    width, height = Image.open(io.BytesIO(picture)).size
    return width * height // PIXELS_TO_A_TOKEN


def tokens_sent(request: Request) -> int:
    """Count a request of Chat Completions as it came over the wire."""
    tokens = tokens_in(json.dumps(request.body["tools"]))
    for message in request.messages:
        content = message.get("content") or ""
        for part in [{"text": content}] if isinstance(content, str) else content:
            if "text" in part:
                tokens += tokens_in(part["text"])
            else:
                tokens += tokens_of_picture(b64decode(part["image_url"]["url"].partition(",")[2]))
        tokens += sum(tokens_in(json.dumps(call["function"])) for call in message.get("tool_calls", []))
    return tokens


def oracle_with_looks(task: Task, sandbox: Sandbox) -> list[Call]:
    family = family_named(task.family)
    episode = Episode(task, sandbox=sandbox)
    script = family.oracle(task, sandbox)(episode.prompt)
    calls = list(family.first_looks(task, sandbox))
    if isinstance(script, list):
        calls += script
    else:
        list(replies(script, lambda *call: calls.append(call) or episode.answer(*call)))
    return [*calls, ("submit", {})]


def played_tokens(task: Task, sandbox: Sandbox) -> int:
    """Return the input tokens of the task's oracle, which makes one call in each turn."""
    calls = oracle_with_looks(task, sandbox)
    with (
        StandIn(lambda request: Turn([calls[request.turn]])) as server,
        tempfile.TemporaryDirectory() as path,
    ):
        agent = choose_agent("stand-in", AgentOptions(base_url=server.url()), Path(path))
        with closing(Run(agent, RunFolder(Path(path), SETTINGS, resume=False), sandbox)) as run:
            (row,) = filter(None, run.play([(task, 1)]))
        assert row["solved"], row
        return sum(map(tokens_sent, server.requests))


def show(name: str, low: float, measured: float, high: float) -> str:
    place = "below" if measured < low else "above" if measured > high else "within"
    return f"{name} {measured:,.0f}, {place} {low:,.0f} to {high:,.0f}"


def check_oracles() -> int:
    """Print each tier's tokens against its range, and fail if any is above it, which would cost a user."""
    sandbox = shared_sandbox("full")
    underestimates = 0
    for tier in TIERS:
        tasks = load_tasks(tier=tier)
        work = work_in(tasks, SETTINGS, sandbox)
        chosen = tasks[:: len(tasks) // TASKS_OF_A_TIER][:TASKS_OF_A_TIER]
        episodes = [PlannedEpisode(tier=tier, work=work[task.id]) for task in chosen]
        low, high = (forecast(episodes, each, SETTINGS, ModelFacts()).input_tokens for each in (SHORT, LONG))
        measured = sum(played_tokens(task, sandbox) for task in chosen)
        underestimates += measured > high
        print(f"{tier}: {show('input tokens', low, measured, high)}", flush=True)
    return int(underestimates > 0)


def check_runs(folders: Sequence[Path]) -> int:
    """Such an agent keeps its own history, so this counts each token once, and not each time it is sent."""
    with closing(ColdSandbox()) as sandbox:
        for episode in (episode for run in read_runs(folders, []) for episode in run.episodes):
            calls = [event for event in episode.events() if event["event"] == "call"]
            pictures = [
                episode.run.read(episode.row.folder, name) for call in calls for name in call["images"]
            ]
            written = sum(tokens_in(json.dumps(call["arguments"])) for call in calls)
            read = sum(tokens_in(call["text"]) for call in calls) + sum(map(tokens_of_picture, pictures))

            task = episode.saved_task()
            work = work_in([task], SETTINGS, sandbox)[task.id]
            work = replace(work, budget=episode.row.budget)
            ends = []
            for habits in (SHORT, LONG):
                turns = turns_of(work, habits, SETTINGS)
                picture = work.pixels / habits.pixels_to_a_token
                tokens = sum(turn.written + turn.read + turn.pictures * picture for turn in turns)
                ends.append((sum(turn.calls for turn in turns), tokens))
            (fewest_calls, fewest_tokens), (most_calls, most_tokens) = ends
            print(
                f"{task.tier} of size {task.size}: {show('calls', fewest_calls, len(calls), most_calls)};",
                show("tokens", fewest_tokens, written + read, most_tokens),
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(check_runs([Path(name) for name in sys.argv[1:]]) if sys.argv[1:] else check_oracles())
