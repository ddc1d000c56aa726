"""The taskset has a task for each row of an export. Each rollout plays that row's episode."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import verifiers.v1 as vf

from steelenv.errors import InputError
from steelenv.registry import tiers
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.stored_rows import episode_of_row, list_rows
from steelenv_verifiers.harness import SteelHarnessConfig, SteelState, episode_of

REWARD = "steelenv"
"""verifiers names a reward after its method."""
_SANDBOX_OPTION = "--env.taskset.task.sandbox {}"


class SteelData(vf.TaskData):
    """It is written to every trace, so it has the place of the key and not the key."""

    id: str
    tier: str
    level: int | None = None
    size: int | None = None
    file: Path
    number: int


class SteelTaskConfig(vf.TaskConfig):
    strict: bool = False
    """Give 1 when solved and otherwise 0, in place of the task's own reward."""
    pictures: bool = True
    """Turn this off for a model that reads only text."""
    sandbox: str = "full"
    """How the policy's code is confined: full, seccomp or process."""


class SteelTask(vf.Task[SteelData, SteelState, SteelTaskConfig]):
    @property
    def key(self) -> str:
        """The task's id, which stays the same wherever its file lies."""
        data: SteelData = self.data
        return data.id

    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if not isinstance(trace.agent.config.harness, SteelHarnessConfig):
            raise InputError(
                "another harness would have none of the task's tools; "
                "for an agent with a shell, use `steelenv export --format harbor`"
            )
        data = self.data
        trace.state.pictures = self.config.pictures
        trace.state.episode = await asyncio.to_thread(
            episode_of_row, data.file, data.number, data.id, self.config.sandbox
        )

    @vf.reward
    async def steelenv(self, trace: vf.Trace, runtime: vf.Runtime) -> float:
        """Asking for `runtime` tells verifiers that a saved trace is not enough to work this out."""
        verdict = await asyncio.to_thread(episode_of(trace).grade_so_far)
        trace.record_metric("solved", float(verdict.solved))
        return float(verdict.solved) if self.config.strict else verdict.reward


class SteelTasksetConfig(vf.TasksetConfig):
    dataset: Path = Path("steel-train")
    """The folder that `steelenv export --tools` wrote."""
    task: SteelTaskConfig = SteelTaskConfig()


class SteelTaskset(vf.Taskset[SteelTask, SteelTasksetConfig]):
    def __init__(self, config: SteelTasksetConfig) -> None:
        super().__init__(config)
        shared_sandbox(config.task.sandbox).check(_SANDBOX_OPTION)

    def load(self) -> Iterator[SteelTask]:
        drawn = {name for name, tier in tiers().items() if tier.is_drawn}
        for row in list_rows(self.config.dataset):
            if row.tier in drawn and not self.config.task.pictures:
                raise InputError(f"row {row.task_id}: tier {row.tier} has a drawing, so it needs pictures")
            data = SteelData(
                id=row.task_id,
                prompt=row.prompt,
                tier=row.tier,
                level=row.level,
                size=row.size,
                file=row.file,
                number=row.number,
            )
            yield SteelTask(data, self.config.task)
