"""Runs a recipe of docs/coding-agents.md, as it is printed, with the real agent and a stand-in model.

The stand-in plays the oracle of a drawn task and of a fit-up. It then refuses the agent's key, and in the
middle of an episode runs out of credit, and of context. Everything runs in a network namespace that has only
loopback, and in a home of its own. mini-swe-agent is installed in an environment of its own. Claude Code and
Codex must be on the PATH.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Task
from steelenv.jobs.cache import cache_folder
from steelenv.records import Record, read_lines
from steelenv.registry import load_tasks
from steelenv.runner.agents.scripted import follow
from steelenv.runner.episode import budget_of
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from steelenv.sandbox.client import shared_sandbox
from steelenv.sandbox.grants import PACKAGE
from test_runner.stand_in import INPUT, STREAMS, Refusal, Request, StandIn, Turn, anthropic, responses

PAGE = Path(__file__).parents[1] / "docs" / "coding-agents.md"
MINI = "mini-swe-agent==2.4.6"
KEY = "sk-stand-in-0123456789"
MOST_REQUESTS = 30
"""Both tasks together take 17."""
QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1",
}
CODEX_CONFIGURATION = """\
model_provider = "stand-in"
analytics.enabled = false

[model_providers.stand-in]
name = "stand-in"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
stream_max_retries = 0
"""
FIRST_COMMAND = (
    f"python -c 'import cadquery; print(\"has\", cadquery.__name__)'; head -c 1 {PACKAGE}/shell.py"
)

NO_CREDIT = Refusal(400, "Your credit balance is too low to access the API.", "invalid_request_error")
NO_ROOM = Refusal(400, "prompt is too long: 1000001 tokens > 1000000 maximum", "context_length_exceeded")

SHOW_CONTENT = 'for (const part of out.content) part.type == "image" ? image(part) : text(part.text)'

Call = tuple[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class CodingAgent:
    """How a model works one agent."""

    heading: str
    run: Callable[[str], Call]
    """It gives the call that runs a command."""
    use: Callable[[str, dict[str, Any]], Call]
    """It gives the call that uses one of steelenv's tools, and shows the model any picture."""
    last_turn: Turn


def bash(command: str) -> Call:
    return "bash", {"command": command}


def through_the_shell(name: str, arguments: dict[str, Any]) -> Call:
    show = 'echo "<image_url>data:image/png;base64,$(base64 -w0 $f)</image_url>"'
    call = f"steelenv-tools call {name} {shlex.quote(json.dumps(arguments))}"
    return bash(f"{call}; for f in $(find $TMPDIR -name 'picture-*.png'); do {show}; rm $f; done")


def in_javascript(show: str, name: str, arguments: dict[str, Any]) -> Call:
    """Codex gives this model one tool, which runs a script that calls the others."""
    wait = '// @exec: {"yield_time_ms": 120000}'
    return "exec", {"script": f"{wait}\nconst out = await tools.{name}({json.dumps(arguments)});\n{show}"}


AGENTS = {
    "mini": CodingAgent(
        heading="mini-swe-agent",
        run=bash,
        use=through_the_shell,
        last_turn=Turn([bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")]),
    ),
    "claude": CodingAgent(
        heading="Claude Code",
        run=lambda command: ("Bash", {"command": command}),
        use=lambda name, arguments: (f"mcp__steelenv__{name}", arguments),
        last_turn=Turn(text="Done."),
    ),
    "codex": CodingAgent(
        heading="Codex",
        run=lambda command: in_javascript(
            "text(out.output)", "exec_command", {"cmd": command, "yield_time_ms": 30_000}
        ),
        use=lambda name, arguments: in_javascript(SHOW_CONTENT, f"mcp__steelenv__{name}", arguments),
        last_turn=Turn(text="Done."),
    ),
}


def recipe_of(agent: CodingAgent) -> str:
    section = PAGE.read_text("utf-8").partition(f"### {agent.heading}\n")[2]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[0]


def oracles_calls(agent: CodingAgent, drawn: Task, dialogue: Task, folder: Path) -> dict[str, list[Call]]:
    """Return the calls that solve each task, by the prompt with which its episode begins."""
    sandbox = shared_sandbox("full")
    answer = family_named(drawn.family).oracle_answer(drawn, sandbox)
    rehearsal = RecordedEpisode(dialogue, budget_of(dialogue, None), sandbox, Transcript(folder))
    follow(family_named(dialogue.family).oracle(dialogue, sandbox), rehearsal)
    return {
        shell.handout(drawn, sandbox).prompt.strip(): [
            agent.run(FIRST_COMMAND),
            agent.use("read_pdf_page", {"region": [0, 0, 0.5, 0.5]}),
            agent.run(f"cat > answer.py <<'END'\n{answer}\nEND"),
            agent.use("try_answer", {}),
        ],
        rehearsal.prompt.strip(): [
            agent.use(call["name"], call["arguments"]) for call in rehearsal.transcript.of("call")
        ],
    }


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def player(agent: CodingAgent, calls_by_prompt: dict[str, list[Call]]) -> Callable[[Request], Turn | Refusal]:
    requests = count()

    def play(request: Request) -> Turn | Refusal:
        if next(requests) > MOST_REQUESTS:
            return Refusal(400, "The agent is going round in circles.")
        said = "".join(texts_in(request.messages))
        calls = next((calls for prompt, calls in calls_by_prompt.items() if prompt in said), [])
        made = request.turn + sum(message.get("type") == "custom_tool_call" for message in request.messages)
        return Turn([calls[made]]) if made < len(calls) else agent.last_turn

    return play


def refusing_midway(agent: CodingAgent, refusal: Refusal) -> Callable[[Request], Turn | Refusal]:
    """Return a model that writes one file, and is refused from then on."""
    requests = count()
    return lambda _: refusal if next(requests) else Turn([agent.run("echo Begun. > notes.txt")])


def with_own_id(turn: Turn, calls: list[Any], model: str) -> Iterator[Record]:
    """Stream a reply as Anthropic does. Claude Code would join the stand-in's, which all have one id."""
    start, *rest = anthropic(turn, calls, model)
    start["message"]["id"] = f"msg_{uuid.uuid4().hex}"
    yield from (start, *rest)


def with_scripts(turn: Turn, calls: list[Any], model: str) -> Iterator[Record]:
    """Stream a reply as OpenAI does, with each call in the form that a script for Codex has."""
    events = list(responses(turn, calls, model))
    for item in (event["item"] for event in events if "item" in event):
        if item["type"] == "function_call":
            script = json.loads(item.pop("arguments"))["script"]
            item.update(
                type="custom_tool_call", input=script, call_id=uuid.uuid4().hex, id=f"ctc_{uuid.uuid4().hex}"
            )
    return iter(events)


def run_recipe(agent: CodingAgent, tasks: list[Task], server: StandIn, folder: Path) -> list[Record]:
    """Run the recipe in a new folder, for these tasks alone, and return its rows."""
    home, url = folder / "home", server.url("anthropic")
    (home / ".codex").mkdir(parents=True)
    (home / ".codex" / "config.toml").write_text(CODEX_CONFIGURATION.format(url=url))
    (home / "ids.txt").write_text("\n".join(task.id for task in tasks))
    environment = {
        **QUIET,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(PACKAGE.parent),  # Another copy may be the one that is installed.
        "HOME": str(home),
        "STEELENV_CACHE": str(cache_folder()),
        "PYTEST_ADDOPTS": "-q --steelenv-ids=ids.txt",
        **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY"), KEY),
        **dict.fromkeys(("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"), url),
    }
    subprocess.run(["bash", "-c", recipe_of(agent)], cwd=home, env=environment)
    [run] = home.glob("steelenv-runs/*")
    return read_lines(run / "results.jsonl")


def trial(agent: CodingAgent, folder: Path) -> dict[str, bool]:
    """Return whether each thing holds that the page says of the agent."""
    drawn, dialogue = (load_tasks(tier=tier)[0] for tier in ("L3", "F1"))
    with StandIn(player(agent, oracles_calls(agent, drawn, dialogue, folder / "rehearsal"))) as server:
        rows = run_recipe(agent, [drawn, dialogue], server, folder / "played")
        requests, objections = list(server.requests), list(server.objections)
        server.play = lambda _: Refusal(401, f"The key {KEY} is not valid.", "authentication_error")
        refused = run_recipe(agent, [drawn], server, folder / "refused")
        server.play = refusing_midway(agent, NO_CREDIT)
        [unpaid] = run_recipe(agent, [drawn], server, folder / "unpaid")
        server.play = refusing_midway(agent, NO_ROOM)
        [full] = run_recipe(agent, [drawn], server, folder / "full")
    for objection in objections:
        print(f"The stand-in has refused a request: {objection}")
    told = "".join(texts_in([request.messages for request in requests]))
    saved = [path for path in folder.glob("*/home/steelenv-runs/**/*") if path.is_file()]
    return {
        "both tasks are solved": [row["solved"] for row in rows] == [True, True],
        "no request breaks a provider's rule": not objections,
        "its python has CadQuery": "has cadquery" in told,
        "steelenv cannot be read": "shell.py' for reading: Permission denied" in told,
        "the model is shown the drawing": any(request.pictures for request in requests),
        "the answer is tried": "It ran, and gave something to grade." in told,
        "every token is counted": sum(row["usage"]["input_tokens"] or 0 for row in rows)
        == INPUT * len(requests),
        "a refused key is an error": ["provider failed" in str(row["error"]) for row in refused] == [True],
        "an account with no credit is an error": "provider failed" in str(unpaid["error"]),
        "a full context is graded": full["stop"] == "crashed",
        "the key is in no saved file": not any(KEY.encode() in path.read_bytes() for path in saved),
    }


def install_mini(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    unpinned = {name: value for name, value in os.environ.items() if name != "PIP_CONSTRAINT"}
    subprocess.run([folder / "bin" / "pip", "install", "-q", MINI], env=unpinned, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", choices=AGENTS, default="mini")
    parser.add_argument(
        "--venv", type=Path, default=Path(".tox", "mini"), help="mini-swe-agent's environment"
    )
    parser.add_argument("--out", type=Path, help="keep the runs in this new folder")
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.in_namespace:
        if options.agent == "mini" and not (options.venv / "bin" / "mini").exists():
            install_mini(options.venv)
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        again = [sys.executable, "-m", "benchmarks.coding_agents", *sys.argv[1:], "--in-namespace"]
        return subprocess.call(["unshare", "--net", *as_root, *again])

    STREAMS.update(anthropic=with_own_id, responses=with_scripts)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ["PATH"] += f"{os.pathsep}{options.venv.absolute() / 'bin'}"
    with tempfile.TemporaryDirectory() as temporary:
        findings = trial(AGENTS[options.agent], (options.out or Path(temporary)).absolute())
    for finding, holds in findings.items():
        print(f"{'yes' if holds else 'NO':4}{finding}")
    return 0 if all(findings.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
