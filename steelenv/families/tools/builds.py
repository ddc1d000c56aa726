"""Runs a submitted script, or loads a submitted file, in the sandbox. It never loads the kernel itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from steelenv.runner.sandbox.client import Outcome, Sandbox
from steelenv.runner.sandbox.launch import last_line
from steelenv.runner.sandbox.order import Caps

BUILD = "steelenv.families.tools.build_program"
CODE, SOLID = "code.py", "solid.brep"
"""The files of a submission."""
MOST_CHARACTERS = 200_000


class BuildError(Exception):
    """The submission's fault."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(cause if len(cause) <= 3000 else f"{cause[:1500]} ... {cause[-1500:]}")
        self.output = output


def source_of(code: str) -> bytes:
    if len(code) > MOST_CHARACTERS:
        raise BuildError(f"the script is longer than {MOST_CHARACTERS:,} characters")
    return code.encode(errors="replace")


def built(
    sandbox: Sandbox, source: bytes | Path, caps: Caps | None = None, lend: Mapping[str, Path] | None = None
) -> tuple[bytes, str]:
    """The solids of a script, or of a STEP or BREP file, as BREP text; and whatever was printed."""
    if isinstance(source, bytes):
        outcome = sandbox.run(BUILD, ("code", source), lend, caps)
        return answer_of(outcome, "the script"), outcome.output
    name = f"submission{source.suffix.lower()}"
    outcome = sandbox.run(BUILD, (name, b""), {name: source}, caps)
    return answer_of(outcome, "the reader"), outcome.output


def answer_of(outcome: Outcome, what: str) -> bytes:
    if outcome.fault:
        raise BuildError(f"{what} {outcome.fault}", outcome.output)
    if outcome.answer.startswith(b"!"):
        raise BuildError(outcome.answer[1:].decode(errors="replace"), outcome.output)
    return outcome.answer


def printed(output: str) -> str:
    return f"\n\nThe script printed:\n{output.rstrip()}" if output.strip() else ""


def why_unbuilt(calls: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The label of an episode that has no submission."""
    if not (runs := [call for call in calls if call.get("name") == "run_cadquery"]):
        return {"mode": "E7", "evidence": "no call ran any code"}
    reply = str(runs[-1].get("text")).partition("\nYou have no solid yet")[0].partition("\n\nCalls left")[0]
    return {"mode": "E4", "evidence": f"no run of {len(runs)} gave a solid; {last_line(reply)[:300]}"}
