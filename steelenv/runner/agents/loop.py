"""A model plays: ask, run its calls in order, answer each one, and ask again. History is only added to."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_ai import exceptions as api
from pydantic_ai import messages as chat
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from steelenv.errors import HarnessError, InputError, printable
from steelenv.runner.agents import faults
from steelenv.runner.agents.agent import Agent, HopelessError
from steelenv.runner.agents.background import Background
from steelenv.runner.agents.providers import Connection
from steelenv.runner.family import Reply
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import TOKENS, UNKNOWN, Usage

REMINDER = "You made no tool call. Only tool calls count: use the tools, and call `submit` when you are done."
MOST_IDLE = 3
"""Replies in a row with no tool call, after which the episode ends."""

History = list[chat.ModelMessage]


class _Over(Exception):
    """The model can go no further. Its last build is graded."""


class ModelAgent(Agent):
    harness = "steelenv"
    can_continue = True

    def __init__(self, connection: Connection) -> None:
        self.connection, self.base_url = connection, connection.url
        self.background = Background()

    def check(self, tools: list[dict[str, Any]], needs_price: bool) -> None:
        """Begin one tiny request. A busy server is alive, and is left to the episodes' own retries."""
        model = self.connection.model
        trial = chat.ModelResponse([], usage=RequestUsage(input_tokens=1), model_name=model.model_name)
        if (
            needs_price
            and _cost(replace(trial, provider_name=model.system, provider_url=model.base_url)) is None
        ):
            raise InputError(
                printable(f"the price of {model.model_name} is not known, so no cost limit can hold")
            )
        try:
            self.background.wait_for(self._knock(_parameters(tools)))
        except TimeoutError:
            raise HarnessError(f"{self.base_url} did not answer in {faults.LONGEST_WAIT:g} seconds") from None
        except Exception as error:
            if not (faults.is_passing(error) and isinstance(error, api.ModelHTTPError)):
                place = printable(f"{model.model_name} at {self.base_url}")
                raise HarnessError(f"{place}: {faults.describe(error)}") from None

    def play(self, task: object, episode: RecordedEpisode, before_paying: Callable[[], None]) -> None:
        # What was saved before a kill or an error is replayed, not paid for again.
        turns = (_load(event["message"]) for event in episode.transcript.of("turn"))
        replies = iter(list(episode.transcript.replies()))
        history: History = [chat.ModelRequest([chat.UserPromptPart(episode.prompt)])]
        idle = 0
        while not episode.done:
            try:
                response = next(turns, None) or self._ask(episode, history, before_paying)
            except _Over as over:
                episode.finish(str(over))
                break
            if stop := _last_word(response):
                episode.finish(stop)
                break
            answers = self._answers(
                [(c, next(replies, None) or episode.answer(c.tool_name, c.args)) for c in response.tool_calls]
            )
            idle = 0 if answers else idle + 1
            if idle == MOST_IDLE:
                episode.finish("idle")
            history += [response, chat.ModelRequest(answers or [chat.UserPromptPart(REMINDER)])]

    def close(self) -> None:
        self.background.close()

    def _ask(
        self, episode: RecordedEpisode, history: History, before_paying: Callable[[], None]
    ) -> chat.ModelResponse:
        failures = 0
        while True:
            before_paying()
            began = time.monotonic()
            try:
                response = self.background.wait_for(self._request(history, episode))
            except (api.ModelAPIError, api.UnexpectedModelBehavior) as error:
                failures += 1
                episode.excuse(time.monotonic() - began)
                episode.record("failed_request", error=faults.describe(error))
                if faults.is_overflow(error):
                    raise _Over("context") from None
                if isinstance(error, api.ContentFilterError):
                    raise _Over("refused") from None
                if failures == faults.TRIES or not faults.is_passing(error):
                    kind = HopelessError if isinstance(error, faults.HOPELESS) else HarnessError
                    tries = f" (after {failures} tries)" if failures > 1 else ""
                    raise kind(f"the provider failed: {faults.describe(error)}{tries}") from None
                self.background.wait_for(asyncio.sleep(wait := faults.wait_after(error, failures)))
                episode.excuse(wait)
                continue
            episode.record(
                "turn",
                text=response.text,
                stop_reason=response.finish_reason,
                usage=_usage(response),
                message=chat.ModelMessagesTypeAdapter.dump_python([response], mode="json")[0],
            )
            return response

    async def _request(self, history: History, episode: RecordedEpisode) -> chat.ModelResponse:
        """Streamed, since a long reply outlasts any plain request."""
        if (left := episode.seconds_left) is None or left > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(left), self._stream(history, _parameters(episode.tools)) as stream:
                    async for _ in stream:
                        pass
                    return self._whole(stream.get())
        raise _Over("time")

    def _whole(self, response: chat.ModelResponse) -> chat.ModelResponse:
        """The library hands back half a reply without complaint. Gemini's "error" is a malformed call."""
        if response.state != "complete" or (
            response.finish_reason == "error" and self.connection.wire != "gemini"
        ):
            raise api.ModelConnectionError(self.connection.model.model_name, "the reply was cut short")
        return response

    async def _knock(self, parameters: ModelRequestParameters) -> None:
        history: History = [chat.ModelRequest([chat.UserPromptPart("Say OK, and call no tool.")])]
        async with asyncio.timeout(faults.LONGEST_WAIT), self._stream(history, parameters):
            pass

    def _stream(self, history: History, parameters: ModelRequestParameters) -> Any:
        model, settings = self.connection.model, self.connection.settings
        return model_request_stream(
            model, history, model_settings=settings, model_request_parameters=parameters
        )

    def _answers(self, answered: list[tuple[chat.ToolCallPart, Reply]]) -> list[chat.ModelRequestPart]:
        """Every wire carries a reply's text as it is, where the library would wrap some of it in JSON."""
        wire = self.connection.wire
        is_openai = wire in ("chat", "responses")
        options = {"detail": "high"} if is_openai else None  # or it may shrink the picture
        parts: list[chat.ModelRequestPart] = []
        later: list[chat.UserContent] = []
        for call, reply in answered:
            images = [
                chat.BinaryContent(i, media_type="image/png", vendor_metadata=options) for i in reply.images
            ]
            if images and wire == "chat":  # its tool messages hold only text
                later += [f"The picture for call {call.tool_call_id}:", *images]
            content = [reply.text, *images] if images and wire != "chat" else reply.text
            outcome: Any = "failed" if reply.is_error and not is_openai else "success"
            parts.append(chat.ToolReturnPart(call.tool_name, content, call.tool_call_id, outcome=outcome))
        return [*parts, chat.UserPromptPart(later)] if later else parts


def _parameters(tools: list[dict[str, Any]]) -> ModelRequestParameters:
    """Never strict: that would make every provider rewrite the schemas in its own way."""
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=t["name"],
                description=t["description"],
                parameters_json_schema=t["parameters"],
                strict=False,
            )
            for t in tools
        ]
    )


def _last_word(response: chat.ModelResponse) -> str | None:
    if (response.provider_details or {}).get("finish_reason") == "model_context_window_exceeded":
        return "context"
    return "refused" if response.finish_reason == "content_filter" else None


def _load(message: dict[str, Any]) -> chat.ModelResponse:
    (response,) = chat.ModelMessagesTypeAdapter.validate_python([message])
    assert isinstance(response, chat.ModelResponse)
    return response


def _usage(response: chat.ModelResponse) -> Usage:
    if response.usage.unmeasured_requests or not response.usage.input_tokens:
        return UNKNOWN
    return {name: getattr(response.usage, name) for name in TOKENS} | {"cost": _cost(response)}


def _cost(response: chat.ModelResponse) -> float | None:
    """What the provider says that it charged, or else the list price."""
    if response.usage.cost is not None:
        return float(response.usage.cost)
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None
