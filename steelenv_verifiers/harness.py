"""The harness has the policy play its episode, in this process.

The library's own tool loop is not used. It would turn bad calls away for free, cut long replies short, and
start a process for each rollout.
"""

from typing import Any

import openai
import verifiers.v1 as vf
from pydantic import ConfigDict
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from steelenv.errors import HarnessError
from steelenv.records import Record
from steelenv.runner.episode import Episode
from steelenv.training.chats import play


class SteelState(vf.State):
    """A task hands this to the harness. verifiers saves no state, so the key stays out of its traces."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    episode: Episode | None = None
    pictures: bool = True


def episode_of(trace: vf.Trace) -> Episode:
    """Return the episode that the task's setup has opened."""
    state: SteelState = trace.state
    if state.episode is None:
        raise HarnessError("the task's setup did not finish, so it has no episode")
    return state.episode


class SteelHarnessConfig(vf.HarnessConfig):
    pass


class SteelHarness(vf.Harness[SteelHarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system_prompt, prompt = self.resolve_text_prompt(data)
        opening = [{"role": "user", "content": prompt}]
        if system_prompt:
            opening.insert(0, {"role": "system", "content": system_prompt})

        # The endpoint is verifiers' own, which records each turn and applies its limits and timeouts.
        async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:

            async def ask(messages: list[Any], tools: list[Any]) -> Record | None:
                try:
                    reply = await client.chat.completions.create(
                        model=ctx.model, messages=messages, tools=tools
                    )
                except openai.APIStatusError as error:
                    if is_context_overflow(error):
                        return None
                    raise
                return reply.choices[0].message.model_dump(exclude_none=True)

            await play(episode_of(trace), opening, ask, pictures=trace.state.pictures)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        trace.state.episode = None  # A run keeps all its traces in memory.
