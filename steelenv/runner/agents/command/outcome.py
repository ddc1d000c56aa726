"""Tells from how a command ended whether its episode is graded, or is an error."""

from dataclasses import dataclass

from steelenv.errors import printable
from steelenv.runner.agents.command.supervisor import Ending
from steelenv.sandbox.isolation import PLUGIN_OPTION

CANNOT_RUN, NOT_FOUND = 126, 127
"""A shell exits with these for a program that it cannot start."""
TEMPORARY_FAILURE = 75
"""This is EX_TEMPFAIL, with which any command can say that its failure is not the model's."""
HOW_TO_UNCONFINE = (
    f"To run it with your own rights, which let it read the keys, choose {PLUGIN_OPTION.format('process')}."
)
_LONGEST_QUOTE = 600


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What is known of a command once it has ended. Its texts have no secret in them."""

    ending: Ending
    last_words: str
    provider_fault: str = ""
    has_worked: bool = False
    """Whether it has called a tool, or its model has written a file in its working folder."""
    has_answer: bool = False
    """Whether it has left something to grade."""

    @property
    def stop(self) -> str:
        if self.ending.status is None:
            return "time"
        return "crashed" if self.ending.status else "returned"

    @property
    def failure(self) -> str:
        """Why the episode is an error, or an empty text if it is to be graded."""
        status = self.ending.status
        if self.ending.is_unconfined:
            return printable(f"the command cannot be confined ({self.ending.fault}). {HOW_TO_UNCONFINE}")
        if self.ending.fault:
            return self._quoting(self.ending.fault)
        if self.provider_fault:
            return printable(f"the command's provider failed: {self.provider_fault[:_LONGEST_QUOTE]}")
        if not status:
            return ""
        how = f"exit status {status}" if status > 0 else f"signal {-status}"
        if status == TEMPORARY_FAILURE:
            return self._quoting(f"the command says that it has failed for now ({how})")
        if not self.has_worked or (status in (CANNOT_RUN, NOT_FOUND) and not self.has_answer):
            return self._quoting(f"the command did not start its work ({how})")
        return ""

    def _quoting(self, cause: str) -> str:
        return printable(f"{cause}: {self.last_words[-_LONGEST_QUOTE:] or 'it printed nothing'}")
