"""The two forms in which Harbor poses a task: as files for a shell, or as tools that a sidecar serves."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Task
from steelenv.runner.episode import Episode
from steelenv.runner.results.transcript import NAME as TRANSCRIPT
from steelenv.sandbox.client import Sandbox
from steelenv.training.harbor import tool_client
from steelenv.training.harbor.images import agents_dockerfile, with_steelenv
from steelenv.training.keys import key_for_tools
from steelenv.training.transcripts import oracle_transcript

EPISODE = "episode"
"""The sidecar keeps its transcript in a folder of this name."""
_AGENTS_SERVICE = "main"
_SIDECAR = "sidecar"
_PORT = 8000
"""Only the task's own containers can reach it, since the Compose file publishes no port."""
_URL = f"http://{_SIDECAR}:{_PORT}/mcp"
_CLIENT = "tools.py"

# A script finds /app from its own place, so that it also runs outside a container.
_SOLVE = """\
#!/bin/bash
set -e
here=$(dirname "$0")
"""
_COMPOSE = f"""\
services:
  {_SIDECAR}:
    build:
      context: ./{_SIDECAR}
"""
# The agent's own container asks for the tools, so no agent starts before it can reach them.
_SIDECAR_CONFIG = f"""
[[environment.mcp_servers]]
name = "steel"
transport = "streamable-http"
url = "{_URL}"

[environment.healthcheck]
command = "python /app/{_CLIENT}"
start_period_sec = 300
start_interval_sec = 1
"""
_USING_THE_TOOLS = f"""\
The tools are those of the MCP server `steel`. You may also call them from the shell: \
`python /app/{_CLIENT}` lists them for free, and `python /app/{_CLIENT} NAME 'ARGUMENTS'` calls one, with \
its arguments as a JSON object. Either way, the calls come out of the one budget. Only they are graded, and \
no file is."""


@dataclass(frozen=True, kw_only=True)
class Form:
    """This is all of a task's folder that depends on how the task is posed."""

    instruction: str
    files: Mapping[str, str | bytes | Path]
    """It has each file's content, or the file to link to, by its path in the task's folder."""
    service: str
    """This container holds the file that is graded."""
    graded_path: str
    config: str = ""
    """These tables end `task.toml`."""


def shell_form(task: Task, sandbox: Sandbox) -> Form:
    """Return the form in which the agent gets files, and leaves a script."""
    handout = shell.handout(task, sandbox)
    steps = ["COPY app/ ./"] if handout.files else []
    return Form(
        instruction=handout.prompt,
        files={
            "environment/Dockerfile": agents_dockerfile(*steps),
            **{f"environment/app/{name}": content for name, content in handout.files.items()},
            f"solution/{shell.ANSWER}": family_named(task.family).oracle_answer(task, sandbox),
            "solution/solve.sh": f'{_SOLVE}cp "$here/{shell.ANSWER}" "$here/../app/"\n',
        },
        service=_AGENTS_SERVICE,
        graded_path=f"/app/{shell.ANSWER}",
    )


def tool_form(task: Task, sandbox: Sandbox, wheel: Path) -> Form:
    """Return the form of a dialogue. A second container holds the key, and records the agent's calls."""
    episode = Episode(task, sandbox=sandbox)
    serve = ["python", "-P", "-m", "steelenv.harnesses.harbor_sidecar", f"/{_SIDECAR}/key.json"]
    serve += [f"/{_SIDECAR}", "--host", "0.0.0.0", "--port", str(_PORT)]
    sidecars_steps = [f"COPY key.json /{_SIDECAR}/", f"CMD {json.dumps(serve)}"]
    agents_steps = [f"ENV {tool_client.URL_VARIABLE}={_URL}", "COPY app/ ./"]
    return Form(
        instruction=f"{episode.prompt.rstrip()}\n\n{_USING_THE_TOOLS}\n",
        files={
            "environment/Dockerfile": agents_dockerfile(*agents_steps),
            f"environment/app/{_CLIENT}": Path(tool_client.__file__).read_bytes(),
            "environment/docker-compose.yaml": _COMPOSE,
            **with_steelenv(f"environment/{_SIDECAR}", wheel, *sidecars_steps, extras="mcp"),
            f"environment/{_SIDECAR}/key.json": key_for_tools(task),
            "solution/solve.sh": _SOLVE + _oracles_commands(task, episode, sandbox),
        },
        service=_SIDECAR,
        graded_path=f"/{_SIDECAR}/{EPISODE}/{TRANSCRIPT}",
        config=_SIDECAR_CONFIG,
    )


def _oracles_commands(task: Task, episode: Episode, sandbox: Sandbox) -> str:
    """Return a command for each of the oracle's calls. The same calls always get the same replies."""
    commands = []
    for message in oracle_transcript(task, episode, sandbox):
        for call in message.get("tool_calls", ()):
            words = shlex.join([call["function"]["name"], json.dumps(call["function"]["arguments"])])
            commands.append(f'python "$here/../app/{_CLIENT}" {words}\n')
    return "".join(commands)
