"""This client sends single requests to a model's server, each within a time limit. It never retries.

A request that passes its limit raises `HarnessError`, since another try would hold the run for as long again.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from pydantic_ai import exceptions as api
from pydantic_ai import messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from steelenv.errors import HarnessError
from steelenv.runner.agents import provider_errors, responses
from steelenv.runner.agents.agent import LONGEST_REQUEST, LONGEST_SILENCE
from steelenv.runner.agents.mistral import bridged
from steelenv.runner.agents.providers import Endpoint
from steelenv.runner.agents.request_options import CAP_FIELDS

History = list[messages.ModelMessage]
Tools = list[dict[str, Any]]
T = TypeVar("T")

_PING_TOKENS = 16
"""The Responses API takes no lower limit on a reply."""


class OutOfTime(Exception):
    """The model was at work when the episode's own time ran out."""


class ModelClient:
    """A client for one model, which all the episodes of a run share."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.server = responses.OLLAMA if endpoint.served.provider.name == "ollama" else None
        """It is Ollama or llama.cpp, once the provider's name or a reply has told that."""
        self._needs_bridge = False
        """The server's first refusal of a picture after a tool's result tells this."""

    @property
    def is_ollama(self) -> bool:
        return self.server == responses.OLLAMA

    async def ping(self, history: History, tools: Tools, with_system: bool) -> None:
        """Begin a request, and close it without waiting for the whole reply if that can be done."""
        parameters = self._parameters(tools, with_system)

        async def begin(history: History) -> None:
            if self.endpoint.options.model_settings.get("streaming") is False:
                await self._unstreamed(history, parameters, self._short_reply())
                return
            async with self._stream(history, parameters) as stream:
                if self.endpoint.api_format in ("chat", "bedrock"):  # the others have had an event by now
                    await anext(aiter(stream), None)
                    self._learn_server(stream.get())

        await self._send(history, begin)

    async def ask(self, history: History, tools: Tools, seconds_left: float | None) -> messages.ModelResponse:
        """Return the whole of the model's next reply. `seconds_left` is None if the episode has no limit."""
        if seconds_left is None:
            seconds_left = math.inf
        if seconds_left <= 0:
            raise OutOfTime
        deadline = asyncio.get_running_loop().time() + min(seconds_left, LONGEST_REQUEST)
        parameters = self._parameters(tools)
        # In a stream Ollama hides why a reply broke off, so a model's slip would pass for its own fault.
        is_streamed = self.endpoint.options.model_settings.get("streaming", not self.is_ollama)
        try:
            if is_streamed:
                response = await self._send(history, lambda sent: self._streamed(sent, parameters, deadline))
            else:
                async with asyncio.timeout_at(deadline):
                    response = await self._send(history, lambda sent: self._unstreamed(sent, parameters, {}))
        except TimeoutError:
            if seconds_left < LONGEST_REQUEST:
                raise OutOfTime from None
            raise HarnessError(f"its reply had not ended after {LONGEST_REQUEST:g} seconds") from None
        if not responses.is_whole(response):
            cause = f"the reply was cut short ({responses.raw_stop(response) or 'no reason given'})"
            raise api.ModelConnectionError(self.endpoint.model.model_name, cause)
        return responses.cleaned(response, self.endpoint.secrets)

    async def ask_one_token(self, history: History, tools: Tools) -> messages.ModelResponse:
        """Return a reply of one token, whose usage gives the server's count of the history."""
        users_body = cast(dict[str, Any], self.endpoint.settings.get("extra_body", {}))
        body = {name: value for name, value in users_body.items() if name not in CAP_FIELDS}
        one_token: ModelSettings = {"max_tokens": 1, "extra_body": body}
        parameters = self._parameters(tools)
        try:
            async with asyncio.timeout(LONGEST_REQUEST):
                return await self._send(history, lambda sent: self._unstreamed(sent, parameters, one_token))
        except TimeoutError:
            raise HarnessError(f"its reply had not ended after {LONGEST_REQUEST:g} seconds") from None

    async def _send(self, history: History, request: Callable[[History], Awaitable[T]]) -> T:
        """Make the request. If the server turns out to have Mistral's format, make it again in that."""
        if self.endpoint.sign_in:
            self.endpoint.sign_in()
        if not self._needs_bridge:
            try:
                return await request(history)
            except api.ModelAPIError as error:
                if not provider_errors.is_user_after_tool(error) or len(bridged(history)) == len(history):
                    raise
                self._needs_bridge = True
        return await request(bridged(history))

    async def _streamed(
        self, history: History, parameters: ModelRequestParameters, deadline: float
    ) -> messages.ModelResponse:
        """Return a reply that is read as a stream.

        The deadline holds only once the reply has begun. Until then the server may be dead behind a proxy.
        """
        has_begun = False
        try:
            async with asyncio.timeout(LONGEST_SILENCE) as limit, self._stream(history, parameters) as stream:
                has_begun = True
                limit.reschedule(deadline)
                async for _ in stream:
                    pass
                response: messages.ModelResponse = stream.get()
        except TimeoutError:
            if has_begun:
                raise
            raise HarnessError(
                f"its reply had not begun after {LONGEST_SILENCE:g} seconds; "
                "if the server queues requests, lower --steelenv-concurrency"
            ) from None
        self._learn_server(response)
        return response

    async def _unstreamed(
        self, history: History, parameters: ModelRequestParameters, extra: ModelSettings
    ) -> messages.ModelResponse:
        settings: ModelSettings = {**self.endpoint.settings, **extra}
        if "timeout" in settings:
            settings["timeout"] = LONGEST_REQUEST
        response = await model_request(
            self.endpoint.model, history, model_settings=settings, model_request_parameters=parameters
        )
        self._learn_server(response)
        return response

    def _stream(self, history: History, parameters: ModelRequestParameters) -> Any:
        """Return a context manager that waits for the reply's first event. A keep-alive comment is none."""
        return model_request_stream(
            self.endpoint.model,
            history,
            model_settings=self.endpoint.settings,
            model_request_parameters=parameters,
        )

    def _learn_server(self, response: messages.ModelResponse) -> None:
        self.server = self.server or responses.server_of(response)

    def _short_reply(self) -> ModelSettings:
        """Return the settings that keep a ping short, since a small model may never stop."""
        served = self.endpoint.served
        may_be_small = served.provider.name in ("openai", "vllm", "ollama") and not served.is_openais
        if may_be_small and "max_tokens" not in self.endpoint.settings:
            return {"max_tokens": _PING_TOKENS}
        return {}

    def _parameters(self, tools: Tools, with_system: bool = True) -> ModelRequestParameters:
        """Return the system prompt and the tools. No tool is strict, or its schema would be rewritten."""
        system = self.endpoint.options.system
        return ModelRequestParameters(
            instruction_parts=[messages.InstructionPart(system)] if system and with_system else None,
            function_tools=[
                ToolDefinition(
                    name=tool["name"],
                    description=tool["description"],
                    parameters_json_schema=tool["parameters"],
                    strict=False,
                )
                for tool in tools
            ],
        )
