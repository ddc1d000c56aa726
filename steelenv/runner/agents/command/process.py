"""The run's end of a command's supervisor. `supervisor.py` is the other end, and has the protocol."""

import json
import os
import pickle
import selectors
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from steelenv.runner.agents.command.supervisor import GRACE_SECONDS, LENGTH_BYTES, Ending, Order
from steelenv.sandbox.grants import PACKAGE

STOP_SECONDS = GRACE_SECONDS + 60
"""A supervisor takes longer than this to stop a command only if a process is stuck in the kernel."""
_BOOTSTRAP = "from steelenv.runner.agents.command.supervisor import main; main()"
_CHUNK = 1 << 20
"""One read of so many bytes empties the largest pipe."""
_POLL_SECONDS = 0.2


class CommandProcess:
    """A command that is running. Whatever it prints is passed to `on_output`, as `wait` is called."""

    def __init__(self, order: Order, on_output: Callable[[bytes], None]) -> None:
        self._on_output = on_output
        self._ending: Ending | None = None
        self._supervisor = subprocess.Popen(
            [sys.executable, "-c", _BOOTSTRAP],
            cwd=PACKAGE.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # A signal to the run's group must leave it alive, to clean up.
        )
        assert self._supervisor.stdin
        assert self._supervisor.stdout
        assert self._supervisor.stderr
        self._input = self._supervisor.stdin
        self._reports = self._supervisor.stdout
        self._output = self._supervisor.stderr
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._reports, selectors.EVENT_READ)
        self._selector.register(self._output, selectors.EVENT_READ)
        pickled = pickle.dumps(order)
        self._send(len(pickled).to_bytes(LENGTH_BYTES) + pickled)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Dismiss the supervisor, which then removes the episode's temporary folder."""
        self._selector.close()
        for pipe in (self._input, self._reports, self._output):
            pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(STOP_SECONDS)

    def wait(self) -> Ending | None:
        """Wait a moment, and return how the command ended if it has, and no process of it is left."""
        if self._ending is None:
            ready = [key.fileobj for key, _ in self._selector.select(_POLL_SECONDS)]
            if self._output in ready:
                self._on_output(os.read(self._output.fileno(), _CHUNK))
            if self._reports in ready:
                report = os.read(self._reports.fileno(), _CHUNK)
                lost = Ending(fault="the command's supervisor died, so some of its processes may be left")
                self._ending = Ending(**json.loads(report)) if report else lost
                os.set_blocking(self._output.fileno(), False)
                with suppress(BlockingIOError):
                    self._on_output(os.read(self._output.fileno(), _CHUNK))
        return self._ending

    def stop(self) -> Ending:
        """End the command and all its processes, unless they have ended, and return how it did."""
        deadline = time.monotonic() + STOP_SECONDS
        self._send(b"stop")
        while self._ending is None and time.monotonic() < deadline:
            self.wait()
        return self._ending or Ending(fault="a process of the command cannot be killed")

    def _send(self, content: bytes) -> None:
        with suppress(BrokenPipeError):  # `wait` then finds that the supervisor has died.
            while content:
                content = content[self._input.write(content) :]
