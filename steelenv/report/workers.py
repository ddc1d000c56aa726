"""Works on saved episodes: in the sandbox, on every core, with progress shown."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from steelenv.errors import HarnessError, InputError, first_fault
from steelenv.report.notices import abridge
from steelenv.report.runs import SavedEpisode
from steelenv.sandbox.client import Sandbox, cores, shared_sandbox
from steelenv.sandbox.isolation import COMMAND_OPTION

T = TypeVar("T")


@dataclass
class Workers:
    """A pool of threads that call the sandbox. It starts the sandbox only if there is work."""

    isolation: str
    notices: list[str]
    """This gets a line for each episode that is passed over."""

    def run(
        self, activity: str, work: Callable[[SavedEpisode, Sandbox], T], episodes: Sequence[SavedEpisode]
    ) -> Iterator[tuple[SavedEpisode, T]]:
        """Yield each episode with its result, in no order. One whose work fails gets only a notice.

        `activity`, such as "Grading", heads the progress bar and the notices.
        """
        if not episodes:
            return
        from tqdm import tqdm

        sandbox = shared_sandbox(self.isolation)
        sandbox.check(COMMAND_OPTION)
        faults = []
        pool = ThreadPoolExecutor(cores())
        futures = {}
        try:
            for episode in episodes:
                futures[pool.submit(work, episode, sandbox)] = episode
            progress = tqdm(as_completed(futures), desc=activity, total=len(futures), unit="", mininterval=1)
            for future in progress:
                episode = futures[future]
                try:
                    result = future.result()
                except (InputError, HarnessError, OSError) as error:
                    faults.append(f"{activity}: {episode.name} is passed over: {error}.")
                except ValidationError as error:  # The family made a label or a verdict that is not valid.
                    faults.append(f"{activity}: {episode.name} is passed over: {first_fault(error)}.")
                else:
                    yield episode, result
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            if any(future.running() for future in futures):
                sandbox.close()  # After Ctrl-C, Python would otherwise wait for them.
        self.notices.extend(abridge(sorted(faults)))
