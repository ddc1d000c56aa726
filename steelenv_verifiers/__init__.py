"""steelenv as an environment of the `verifiers` library, which finds one only as a top-level package."""

from pathlib import Path

import verifiers.v1 as vf

from steelenv_verifiers.harness import SteelHarness
from steelenv_verifiers.taskset import REWARD, SteelTaskset

__all__ = ["SteelEnv", "SteelHarness", "SteelTaskset", "load_environment"]

_RETRIES = vf.RetryConfig(rules=[vf.RetryRule(message=": (Harness|Server)Error: ", max_retries=1)])
"""A fault of ours may pass, and some of verifiers' sums count a trace with an error as 0."""


class SteelEnvConfig(vf.SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig(), retries=_RETRIES)
    """The policy's code runs in steelenv's sandbox, so no container is rented for it."""


class SteelEnv(vf.Env[SteelEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        trace = await agents.agent.run(task)
        # When its limit on scoring is reached, verifiers calls the trace sound, and its reward reads 0.
        if trace.ok and trace.rewards.get(REWARD) is None:
            trace.record_error(vf.TaskError(f"the rollout was not graded, for {trace.stop_condition}"))


def load_environment(
    dataset: str | Path, *, strict: bool = False, pictures: bool = True, sandbox: str = "full"
) -> vf.Env:
    """Return the environment of a folder that `steelenv export --tools` wrote."""
    task = {"strict": strict, "pictures": pictures, "sandbox": sandbox}
    taskset = {"id": "steelenv-verifiers", "dataset": dataset, "task": task}
    return vf.load_environment(vf.resolve_env_config({"taskset": taskset}))
