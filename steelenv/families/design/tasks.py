"""A design task: a brief and a project folder, both made from its key."""

from dataclasses import dataclass
from functools import cached_property

from steelenv.families.design import grade, workshop
from steelenv.families.design.attempt import Attempt
from steelenv.families.design.keys import KEY, Key
from steelenv.families.design.mutants import MUTANTS
from steelenv.families.design.papers.folder import papers_of
from steelenv.families.design.prompts import prompt
from steelenv.families.design.scripts import oracle
from steelenv.families.tools.builds import BuildError, source_of
from steelenv.families.tools.findings import Scorecard
from steelenv.families.tools.frozen import FrozenTask
from steelenv.families.tools.pages import PAGES
from steelenv.families.tools.stored import from_fields
from steelenv.runner.family import Files, Script
from steelenv.runner.sandbox.client import Sandbox
from steelenv.runner.sandbox.order import Caps
from steelenv.steel.piece import Piece

TIER = "D1"


@dataclass(frozen=True)
class Task(FrozenTask):
    """Its kind is how much of a floor it is."""

    family: str = "design"
    tier: str = TIER

    @cached_property
    def key(self) -> Key:
        return from_fields(Key, self.fields, self.id)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Those of the optimum."""
        from steelenv.families.design.pieces import pieces_of

        return tuple(pieces_of(self.key, self.key.optimum))

    @property
    def programs(self) -> tuple[str, ...]:
        return *workshop.PROGRAMS, PAGES

    def prompt(self, budget: int) -> str:
        return prompt(self.key, budget)

    def files(self) -> Files:
        return {KEY: self.key.text(), **self.handout()}

    def handout(self) -> Files:
        return papers_of(self.key)

    def open(self, sandbox: Sandbox, submission: Files) -> Attempt:
        return Attempt(sandbox, self.key, submission)

    def grade(self, sandbox: Sandbox, submission: Files) -> Scorecard:
        return workshop.grade(sandbox, self.key, submission)

    def score(self, sandbox: Sandbox, code: str, caps: Caps) -> Scorecard:
        try:
            return workshop.score(sandbox, self.key, source_of(code), caps.seconds)
        except BuildError as error:
            return grade.unread(str(error))

    def script(self, name: str) -> Script | None:
        if name == "oracle":
            return lambda _: [("run_python", {"code": oracle(self.key)})]
        mutant = MUTANTS.get(name.removeprefix("mutant:"))
        if answer := mutant and mutant.answer(self.key):
            return lambda _: [("run_python", {"code": answer.source(self.key)})]
        return None
