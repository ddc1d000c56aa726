"""A task's shell form poses it to an agent that has a shell, and none of the family's tools."""

from dataclasses import dataclass, field

from steelenv.contract.tasks import Files
from steelenv.sandbox.request import Caps


@dataclass(frozen=True, kw_only=True)
class ShellForm:
    """The agent gets files in a folder, and hands in one script, which `read_answer` takes as a file."""

    prompt: str
    """It names files and no tool. It need not say how the script is handed in, or what its limits are."""
    files: Files
    """They hold all that the tools could tell."""
    caps: Caps = field(default_factory=Caps)
    """The script is held to these when it is graded."""
    beside_script: str = ""
    """It names those of the files that the script can open when it is graded, as in "the STEP files"."""
