"""The client's side of the sandbox programs: build, inspect, draw and grade. It never loads the kernel."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from steelenv.errors import HarnessError
from steelenv.families.tools.builds import BuildError, answer_of, built, source_of
from steelenv.runner.sandbox.client import Sandbox
from steelenv.runner.sandbox.launch import last_line
from steelenv.runner.sandbox.order import MB, Caps
from steelenv.steel.piece import Piece
from steelenv.verifier.verdict import Check, PiecesVerdict, Verdict

BENCH = "steelenv.families.modelling.programs.bench"
GRADING = Caps(seconds=600, memory=4096 * MB)
MOST_SOLIDS = 40
"""In a list. Each may be graded against every piece."""


@dataclass(frozen=True)
class Build:
    brep: bytes
    findings: str
    output: str


def build(sandbox: Sandbox, source: bytes | Path, wants_list: bool = False) -> Build:
    """Run a script, or load a STEP or BREP file. Then load the solid again, and inspect it without a key."""
    brep, output = built(sandbox, source)
    return Build(brep, inspect(sandbox, brep, wants_list, output), output)


def inspect(sandbox: Sandbox, brep: bytes, wants_list: bool, output: str = "") -> str:
    try:
        return _bench(sandbox, "the inspection", "inspect each" if wants_list else "inspect", brep).decode()
    except BuildError as error:
        raise BuildError(f"the result cannot be inspected: {error}", output) from None


def score(
    sandbox: Sandbox, code: str, pieces: Sequence[Piece], tier: str, wants_list: bool, caps: Caps
) -> Verdict | PiecesVerdict:
    """The verdict of an episode whose one call ran this code."""
    try:
        brep, _ = built(sandbox, source_of(code), caps)
        # A solid that can be graded within an inspection's caps needs no inspection.
        with suppress(HarnessError):
            return grade(sandbox, brep, pieces, tier, wants_list, Caps())
        inspect(sandbox, brep, wants_list)
    except BuildError as error:
        return unbuilt(pieces, str(error), wants_list)
    return grade(sandbox, brep, pieces, tier, wants_list)


def draw(sandbox: Sandbox, brep: bytes, view: str, wants_list: bool = False) -> bytes:
    return _bench(sandbox, "the drawing", "draw each" if wants_list else "draw", brep, view)


def grade(
    sandbox: Sandbox,
    brep: bytes | None,
    pieces: Sequence[Piece],
    tier: str,
    wants_list: bool = False,
    caps: Caps = GRADING,
) -> Verdict | PiecesVerdict:
    """The solid has passed inspection, so whatever goes wrong now is our fault."""
    if brep is None:
        return unbuilt(pieces, "no build gave a solid", wants_list)
    request = ("grade each", brep, pieces, tier) if wants_list else ("grade", brep, pieces[0], tier)
    outcome = sandbox.run(BENCH, request, caps=caps)
    if outcome.raised:
        raise HarnessError(f"the grader failed: {last_line(outcome.output)}")
    try:
        fields = json.loads(answer_of(outcome, "the grader"))
    except BuildError as error:
        raise HarnessError(str(error)) from None
    if wants_list:
        return PiecesVerdict(
            {mark: _verdict(each) for mark, each in fields["verdicts"].items()}, fields["submitted"]
        )
    return _verdict(fields)


def unbuilt(pieces: Sequence[Piece], reason: str, wants_list: bool) -> Verdict | PiecesVerdict:
    verdict = Verdict(gate="builds", reason=reason)
    return PiecesVerdict({piece.mark: verdict for piece in pieces}, 0) if wants_list else verdict


def _verdict(fields: dict[str, Any]) -> Verdict:
    checks = {name: Check(**check) for name, check in fields["checks"].items()}
    return Verdict(checks, fields["gate"], fields["reason"])


def _bench(sandbox: Sandbox, what: str, *request: object) -> bytes:
    return answer_of(sandbox.run(BENCH, request), what)
