"""The names that a family of tasks is written with. `docs/families.md` shows how."""

from steelenv.contract.answers import answer_fault, failed_answer
from steelenv.contract.discovery import family_named
from steelenv.contract.family import Depiction, Family
from steelenv.contract.labels import Label, Mode
from steelenv.contract.scorecards import Finding, scorecard
from steelenv.contract.scripts import Call, Mutant, Script
from steelenv.contract.tasks import Files, Task, fresh_id
from steelenv.contract.tiers import Tier
from steelenv.contract.tools import Attempt, Reply, Tool
from steelenv.contract.verdicts import Check, PieceCount, Verdict
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import JobError, RaisedError, RefusedError, SandboxJob, StoppedError
from steelenv.sandbox.request import Caps

__all__ = [
    "Attempt",
    "Call",
    "Caps",
    "Check",
    "Depiction",
    "Family",
    "Files",
    "Finding",
    "JobError",
    "Label",
    "Mode",
    "Mutant",
    "PieceCount",
    "RaisedError",
    "RefusedError",
    "Reply",
    "Sandbox",
    "SandboxJob",
    "Script",
    "StoppedError",
    "Task",
    "Tier",
    "Tool",
    "Verdict",
    "answer_fault",
    "failed_answer",
    "family_named",
    "fresh_id",
    "scorecard",
]
