"""What the client leaves in a job's folder for the child, and the files in which the child answers."""

from dataclasses import dataclass
from typing import Any

from steelenv.sandbox.jobs import SandboxJob

USUAL_GRANTS = "grants"
"""This file of a server's own folder has the grants that its jobs will have, unless they mount a file."""

REQUEST = "request"
READY = "ready"
"""The child writes to this file once it is confined."""
OUTPUT = "output"
ANSWER = "answer"
SCRATCH = "scratch"
"""This is the job's working folder."""

RETURNED_BYTES = b"B"
"""An answer that starts with this byte goes on with the bytes that the function returned."""
RETURNED_JSON = b"J"
"""An answer that starts with this byte goes on with any other value, as JSON."""
REFUSED = b"E"
"""An answer that starts with this byte goes on with a `RefusedError`'s cause and summary, as JSON."""
RAISED = 70
"""This is the exit status of a job that let an exception out."""

INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
"""A server gets only these variables of the user's environment, which Python may need to start."""

MB = 1 << 20


@dataclass(frozen=True)
class Caps:
    """The most that one job may use."""

    seconds: int = 45
    """This is processor time, so that a busy machine fails no build."""
    memory: int = 2048 * MB
    """This is on top of what the server holds."""
    written: int = 256 * MB
    """This counts printed output and files together."""
    files: int = 1000
    answer: int = 64 * MB
    shown: int = 2000
    """So many bytes are kept from each end of the output."""

    @property
    def asleep(self) -> int:
        """The seconds for which a job may sleep or be blocked, which use no processor time."""
        return 2 * self.seconds


@dataclass(frozen=True)
class Grants:
    """What a confined child may look at."""

    folders: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    listings: tuple[str, ...] = ()
    """These folders' names may be listed, but they hold something hidden."""
    broker: str | None = None
    """This is the socket of the broker that enforces them. With None, Landlock does."""


@dataclass(frozen=True)
class Request:
    """A job, and the limits that it runs under."""

    job: SandboxJob[Any]
    caps: Caps
    grants: Grants | None
    """None leaves the child unconfined."""
