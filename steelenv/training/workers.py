"""Shares out an export's tasks among processes, one to a core."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from steelenv.errors import HarnessError
from steelenv.sandbox.client import cores
from steelenv.training.fresh import Source

Made = TypeVar("Made")

_BATCHES_AHEAD_FOR_A_CORE = 2
"""Batches take unequal times, so a core that ends one must find another waiting."""


def in_batches(
    make: Callable[[Sequence[Source]], Made], sources: Iterable[Source], batch_size: int
) -> Iterator[Made]:
    """Yield what is made of each batch, in order. The work runs only a few batches ahead."""
    remaining = iter(sources)
    ahead: deque[Future[Made]] = deque()
    pool = ProcessPoolExecutor(
        max_workers=cores(),
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,  # Ctrl-C then ends a worker at once, with no traceback.
        initargs=(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while batch := list(islice(remaining, batch_size)):
            ahead.append(pool.submit(make, batch))
            if len(ahead) >= _BATCHES_AHEAD_FOR_A_CORE * cores():
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    except BrokenProcessPool:
        raise HarnessError("a process died while making rows, perhaps for want of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
