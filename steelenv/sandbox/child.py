"""Runs one job, in a process of its own that starts in the job's folder."""

import mmap
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic_core import to_json

from steelenv.sandbox.jobs import RefusedError, SandboxJob
from steelenv.sandbox.own_modules import OwnModules
from steelenv.sandbox.request import (
    ANSWER,
    INHERITED_VARIABLES,
    OUTPUT,
    RAISED,
    READY,
    REFUSED,
    REQUEST,
    RETURNED_BYTES,
    RETURNED_JSON,
    SCRATCH,
    Caps,
    Request,
)

if TYPE_CHECKING:
    from steelenv.sandbox.rulesets import SharedRuleset

_GRACE_SECONDS = 60
"""The client has so much processor time in which to end a job that ignores SIGXCPU. The kernel's SIGKILL,
which comes after that, could not be told from one for want of memory."""
_MOST_OPEN_FILES = 64
"""This is ample for a script and its libraries."""
_DESCRIPTOR_LIMIT = 1024
"""Every descriptor that a child inherits is below this, since its server's `select` takes no higher one."""


def run_job(
    program: ModuleType,
    own_modules: OwnModules,
    shared_ruleset: "SharedRuleset | None" = None,
    is_forked: bool = False,
) -> NoReturn:
    """Confine this process, call the requested function, write its answer, and exit."""
    status = RAISED
    try:
        _redirect_streams(kept=shared_ruleset.descriptor if shared_ruleset else _DESCRIPTOR_LIMIT)
        request: Request = pickle.loads(Path(REQUEST).read_bytes())
        function = getattr(program, request.job.function)
        with Path(ANSWER).open("wb") as answer:
            # This is closed before the function starts, which so cannot pass its own fault off as ours.
            with Path(READY).open("wb") as ready:
                os.chdir(SCRATCH)
                _set_limits(request.caps)
                if request.grants:
                    from steelenv.sandbox.confine import confine

                    confine(request.grants, shared_ruleset)
                _forget(own_modules)
                ready.write(b"1")
            answer.writelines(_answer(function, request.job))
        status = 0
        if is_forked:  # Exiting takes as long as a small build, so the server takes a stop to mean success.
            signal.raise_signal(signal.SIGSTOP)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _answer(function: Callable[..., Any], job: SandboxJob[Any]) -> tuple[bytes, bytes]:
    """Call the job's function, and return the kind of its answer and the content."""
    try:
        value = function(*job.arguments, **job.keywords)
    except RefusedError as error:
        # A script can raise with a lone surrogate, which JSON cannot hold.
        texts = [text.encode(errors="replace").decode() for text in (str(error), error.summary)]
        return REFUSED, to_json(texts)
    if isinstance(value, bytes):
        return RETURNED_BYTES, value
    return RETURNED_JSON, to_json(value, bytes_mode="base64")


def _redirect_streams(kept: int) -> None:
    """Read from nothing, print to the output file, and close every other descriptor but one."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(OUTPUT, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.closerange(3, kept)
    os.closerange(kept + 1, _DESCRIPTOR_LIMIT)


def _set_limits(caps: Caps) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_CPU: caps.seconds,
        resource.RLIMIT_FSIZE: caps.written + 1,  # The watcher must see a file that is past the cap.
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    with suppress(FileNotFoundError):
        held = int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE
        limits[resource.RLIMIT_AS] = held + caps.memory
    for kind, soft in limits.items():
        hard = soft + _GRACE_SECONDS if kind == resource.RLIMIT_CPU else soft
        _, ceiling = resource.getrlimit(kind)
        if ceiling == resource.RLIM_INFINITY or ceiling >= hard:
            resource.setrlimit(kind, (soft, hard))


def _forget(own_modules: OwnModules) -> None:
    """Drop our own modules, and what the server was started with."""
    own_modules.forget()
    for name in INHERITED_VARIABLES:
        os.environ.pop(name, None)
    sys.argv[:] = [""]
