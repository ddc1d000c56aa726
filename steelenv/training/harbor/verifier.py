"""A Harbor task's `test.sh` runs this module, with the key's file, what was handed in, and the logs' folder.

A fault that is not the agent's leaves no reward. Harbor records that as an error, and leaves the trial out of
its mean.
"""

import os
import sys
from pathlib import Path

from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import line
from steelenv.runner.episode import Episode
from steelenv.runner.results.transcript import NAME as TRANSCRIPT
from steelenv.runner.results.transcript import Transcript
from steelenv.sandbox.client import Sandbox, shared_sandbox
from steelenv.storage import write_atomically
from steelenv.training.harbor.receipts import require_whole
from steelenv.training.keys import task_of

FORMAT = 1
SANDBOX_VARIABLE = "STEELENV_SANDBOX"
STRICT_VARIABLE = "STEELENV_STRICT"


def verify(key: Path, handed_in: Path, logs: Path) -> None:
    """Grade the folder that Harbor has collected, and write `verdict.json` and then `reward.txt`."""
    strict = os.environ.get(STRICT_VARIABLE, "0")
    if strict not in ("0", "1"):
        raise InputError(f"{STRICT_VARIABLE} must be 0 or 1, and not {strict!r}")
    task = read_task(key)
    sandbox = sandbox_for(task)
    if family_named(task.family).has_shell_form:
        require_whole(handed_in / shell.ANSWER)
        verdict = shell.grade_folder(task, sandbox, handed_in)
    else:
        require_whole(handed_in / TRANSCRIPT)
        verdict = _grade_dialogue(task, sandbox, Transcript(handed_in))
    print(verdict)
    record = {"format": FORMAT, "isolation": sandbox.isolation, "verdict": verdict.to_dict()}
    write_atomically(logs / "verdict.json", line(record, indent=2))
    reward = float(verdict.solved) if strict == "1" else verdict.reward
    write_atomically(logs / "reward.txt", f"{reward}\n".encode())


def read_task(key: Path) -> Task:
    return task_of(key.read_text(encoding="utf-8", errors="replace"))


def sandbox_for(task: Task) -> Sandbox:
    """Return a sandbox that works in this container. A family that runs no program needs no confinement."""
    if not family_named(task.family).programs:
        return shared_sandbox("process")
    sandbox = shared_sandbox(os.environ.get(SANDBOX_VARIABLE, "full"))
    sandbox.check(f"--verifier-env {SANDBOX_VARIABLE}={{}}")
    return sandbox


def _grade_dialogue(task: Task, sandbox: Sandbox, transcript: Transcript) -> Verdict:
    """Make the sidecar's recorded calls again, and return the grade so far."""
    if not transcript.events or transcript.events[0].get("task_id") != task.id:
        raise HarnessError("the sidecar kept no transcript of this task")
    episode = Episode(task, sandbox=sandbox)
    for number, call in enumerate(transcript.of("call"), 1):
        reply = episode.answer(call["name"], call["arguments"])
        # A refusal may quote arguments that JSON cannot hold, so its words are not compared.
        is_same = call["is_error"] if reply.is_error else reply.text == call["text"]
        if not is_same:
            raise HarnessError(f"the sidecar's reply to call {number} is not the one that the key gives")
    verdict = episode.grade_so_far()
    faults = transcript.of("error")
    if faults and not verdict.solved:
        raise HarnessError(f"a tool failed, so the agent may not be to blame: {faults[0]['error']}")
    return verdict


if __name__ == "__main__":
    try:
        verify(*map(Path, sys.argv[1:]))
    except (InputError, HarnessError, OSError) as error:
        sys.exit(f"steelenv gives no reward: {printable(str(error))}")
