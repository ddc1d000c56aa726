"""A task as a run's folder keeps it: enough to grade, label and picture a submission again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from steelenv.errors import HarnessError, InputError, printable
from steelenv.families.modelling import workshop
from steelenv.families.modelling.briefs import SEVERAL
from steelenv.families.modelling.failures.sheet import Sheet
from steelenv.families.modelling.regressions import regression_test
from steelenv.families.modelling.tasks import DRAWING, SHOWN, SHOWN_FORMAT
from steelenv.families.tools.builds import SOLID, why_unbuilt
from steelenv.jobs.documents import Shown
from steelenv.nc1.reader import read_nc1
from steelenv.runner.family import Files
from steelenv.runner.results.files import parse, require_format
from steelenv.runner.sandbox.client import Sandbox
from steelenv.runner.sandbox.launch import last_line
from steelenv.steel.piece import Piece
from steelenv.verifier.verdict import PiecesVerdict, Verdict

EXAMINE = "steelenv.families.modelling.programs.examine"


@dataclass(frozen=True)
class SavedTask:
    folder: Path
    tier: str

    @property
    def keys(self) -> list[Path]:
        found = sorted(self.folder.glob("key-*.nc1"), key=lambda path: (len(path.name), path.name))
        if [path.name for path in found] != [f"key-{n}.nc1" for n in range(1, max(len(found), 1) + 1)]:
            raise InputError(printable(f"{self.folder}: a key is missing"))
        return found

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return tuple(map(read_nc1, self.keys))

    def files(self) -> Files | None:
        paths = [
            *self.keys,
            self.folder / "prompt.md",
            *[self.folder / DRAWING] * (self.tier not in ("L0", "L1")),
        ]
        return {path.name: path.read_bytes() for path in paths} if all(map(Path.is_file, paths)) else None

    def grade(self, sandbox: Sandbox, submission: Files) -> Verdict | PiecesVerdict:
        return workshop.grade(sandbox, submission.get(SOLID), self.pieces, self.tier, self.tier in SEVERAL)

    def label(
        self, sandbox: Sandbox, submission: Files, calls: Sequence[Mapping[str, Any]]
    ) -> dict[str, Any]:
        if SOLID in submission:
            return dict(self._examine(sandbox, "label", submission[SOLID], self._sheet()))
        return why_unbuilt(calls)

    def key_pictures(self, sandbox: Sandbox) -> Files:
        return {f"key-{n}.svg": svg.encode() for n, svg in enumerate(self._examine(sandbox, "keys"), 1)}

    def overlays(self, sandbox: Sandbox, submission: Files) -> Files:
        found = self._examine(sandbox, "overlays", submission[SOLID]) if SOLID in submission else {}
        return {f"overlay-{n}.svg": svg.encode() for n, svg in found.items()}

    def regression_test(self, submission: Files, fails: Sequence[str], mark: str | None) -> Files:
        if SOLID not in submission:
            raise InputError("that episode built no solid, so there is nothing to grade")
        files = {key.name: key.read_bytes() for key in self.keys} | {SOLID: submission[SOLID]}
        return files | {"test.py": regression_test(self.pieces, self.tier, fails, mark).encode()}

    def _sheet(self) -> Sheet:
        if not (path := self.folder / SHOWN).exists():
            return Sheet()
        require_format(fields := parse(path.read_bytes(), path), SHOWN_FORMAT, path)
        try:
            return Sheet.of(Shown(fields["current"], fields["superseded"]))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(printable(f"{path}: it does not hold two lists of NC1 texts: {error}")) from None

    def _examine(self, sandbox: Sandbox, job: str, brep: bytes = b"", sheet: Sheet | None = None) -> Any:
        request = (job, self.pieces, self.tier, self.tier in SEVERAL, brep, sheet)
        outcome = sandbox.run(EXAMINE, request, caps=workshop.GRADING)
        if outcome.fault:
            raise HarnessError(
                last_line(outcome.output) if outcome.raised else f"the examiner {outcome.fault}"
            )
        if outcome.answer.startswith(b"!"):
            raise InputError(f"its saved solid is damaged: {outcome.answer[1:].decode()}")
        return json.loads(outcome.answer)
