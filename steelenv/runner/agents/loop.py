"""The agent loop asks a model, runs its calls in order, answers each one, and asks again.

The history is only added to, until a long episode's must be trimmed; `context` says how.
"""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

from pydantic_ai import exceptions as api
from pydantic_ai import messages
from pydantic_ai.usage import RequestUsage

from steelenv.errors import HarnessError, InputError, printable
from steelenv.runner.agents import provider_errors, responses, stops, truncation
from steelenv.runner.agents.agent import MOST_IDLE, Agent, FatalError, RejectedError
from steelenv.runner.agents.background import BackgroundLoop
from steelenv.runner.agents.context import Context, Turn
from steelenv.runner.agents.first_check import check_server
from steelenv.runner.agents.history import history_of
from steelenv.runner.agents.model_client import ModelClient, OutOfTime
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.providers import Endpoint
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import Usage, total

_CACHE_FULL_ADVICE = (
    ". The episodes share the server's context: lower --steelenv-concurrency, or raise that context"
)


class EpisodeOver(Exception):
    """The model can go no further. Its last build is graded."""

    def __init__(self, stop: str) -> None:
        self.stop = stop


class ModelAgent(Agent):
    """An agent that is a provider's model, played through steelenv's own loop."""

    harness = "steelenv"
    can_continue = True

    def __init__(self, endpoint: Endpoint, options: AgentOptions) -> None:
        self.options = options
        self.endpoint = endpoint
        self.base_url = endpoint.url
        self.background = BackgroundLoop()
        self.client = ModelClient(endpoint)
        self.window = truncation.ContextWindow()

    def check(self, tools: list[dict[str, Any]], needs_price: bool, needs_pictures: bool = True) -> None:
        """Raise if the server does not answer, or if the model's price is needed and not known."""
        if needs_price:
            self._require_price()
        check_server(self.client, self.background, tools, with_picture=needs_pictures)

    def play(self, task: object, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        """Play one episode. `check_may_spend` is called before each request, and raises to halt the run."""
        # What was saved before a kill or an error is replayed, not paid for again.
        saved_turns = (responses.load(event["message"]) for event in episode.transcript.of("turn"))
        saved_replies = episode.transcript.replies()
        context = Context[messages.ModelResponse](episode, self.endpoint.model.context_window)
        idle_turns = 0
        while not episode.done:
            try:
                response = next(saved_turns, None) or self.ask(episode, context, check_may_spend)
            except EpisodeOver as over:
                self._finish(episode, over.stop)
                break
            if stop := responses.forced_stop(response):
                self._finish(episode, stop)
                break

            replies = [
                next(saved_replies, None) or episode.answer(call.tool_name, call.args)
                for call in response.tool_calls
            ]
            idle_turns = 0 if replies else idle_turns + 1
            if idle_turns == MOST_IDLE:
                self._finish(episode, "idle")
            message = responses.for_history(response, self.endpoint.api_format)
            turn = Turn(message=message, message_bytes=_size_of(message), replies=replies)
            context.add(turn, response.usage.input_tokens)

    def close(self) -> None:
        self.background.close()

    def _finish(self, episode: RecordedEpisode, stop: str) -> None:
        """End the episode, to be graded as it stands, unless the server's set-up is what ended it."""
        stops.require_fair_setup(episode, stop, self.options.model_settings)
        episode.finish(stop)

    def _require_price(self) -> None:
        model = self.endpoint.model
        one_token = messages.ModelResponse(
            [], usage=RequestUsage(input_tokens=1), provider_name=model.system, provider_url=model.base_url
        )
        if responses.cost_of(one_token, model.model_name) is None:
            name = printable(model.model_name)
            raise InputError(
                f"the price of {name} is not known, so no cost limit can hold; "
                "give it with --steelenv-price=IN,OUT, or limit the run with --steelenv-max-tokens=N"
            )

    def ask(
        self,
        episode: RecordedEpisode,
        context: Context[messages.ModelResponse],
        check_may_spend: Callable[[], None],
    ) -> messages.ModelResponse:
        """Return the model's next response, and record it. A transient error is tried again."""
        # Calls that are cut off in mid-arguments would otherwise use up the whole budget.
        stops.require_fair_setup(episode, None, self.options.model_settings)
        failures = 0
        while True:
            check_may_spend()
            context.make_room()
            history = history_of(self.endpoint, episode.prompt, episode.opening_pictures, context)
            began = time.monotonic()
            try:
                response = self.background.wait_for(
                    self.client.ask(history, episode.tools, episode.seconds_left)
                )
                usage = responses.usage_of(response, self.endpoint.model.model_name)
                answered = time.monotonic()
                self._require_whole_history(episode, context, usage)
                episode.refund_time(time.monotonic() - answered)
            except OutOfTime:
                raise EpisodeOver("time") from None
            except HarnessError as error:
                episode.refund_time(time.monotonic() - began)
                episode.record("failed_request", error=str(error))
                raise HarnessError(f"the provider failed: {error}") from None
            except (api.ModelAPIError, api.UnexpectedModelBehavior) as error:
                if provider_errors.is_context_overflow(error) and context.shrink():
                    episode.refund_time(time.monotonic() - began)
                    episode.record("failed_request", error=provider_errors.describe(error))
                    continue
                # With no tools, the text that the server failed to parse may have been a right answer.
                if not (episode.tools and provider_errors.is_malformed_call(error)):
                    failures += 1
                    episode.refund_time(time.monotonic() - began)
                    self._wait_or_give_up(episode, error, failures)
                    continue
                # The malformed call is the model's own, so it counts as a turn with no call.
                response = messages.ModelResponse([], finish_reason="error")
                usage = total([])
            if responses.forced_stop(response) == "context" and context.shrink():
                episode.record("failed_request", error="the reply ran past the context window", usage=usage)
                continue
            episode.record(
                "turn",
                text=response.text,
                stop_reason=response.finish_reason,
                usage=usage,
                message=responses.dump(response),
            )
            return response

    def _wait_or_give_up(self, episode: RecordedEpisode, error: Exception, failures: int) -> None:
        """Wait for the next try, or raise if there is to be none."""
        episode.record("failed_request", error=provider_errors.describe(error))
        # The first request is ours alone, so the model is not to blame for its length or its words.
        has_replied = bool(episode.transcript.of("turn"))
        is_overflow = provider_errors.is_context_overflow(error)
        if is_overflow and has_replied:
            raise EpisodeOver("context") from None
        if provider_errors.is_refusal(error) or (provider_errors.is_blocked_prompt(error) and has_replied):
            raise EpisodeOver("refused") from None

        message = f"the provider failed: {provider_errors.describe(error)}"
        if isinstance(error, provider_errors.FATAL_ERRORS):
            raise FatalError(message) from None
        if is_overflow or not provider_errors.is_transient(error):
            raise RejectedError(message) from None
        if failures == provider_errors.TRIES:
            advice = _CACHE_FULL_ADVICE if provider_errors.is_cache_full(error) else ""
            raise HarnessError(f"{message} (after {failures} tries){advice}") from None

        wait = provider_errors.wait_after(error, failures)
        self.background.wait_for(asyncio.sleep(wait))  # closing the agent cuts this sleep short
        episode.refund_time(wait)

    def _require_whole_history(
        self, episode: RecordedEpisode, context: Context[messages.ModelResponse], usage: Usage
    ) -> None:
        """Raise if the server answered a history whose start it had dropped.

        If that is in doubt, the request is sent again with padding in its first message, for a reply of one
        token. The server's count of input tokens must then rise by the padding. `truncation` says more.
        """
        if self.endpoint.api_format != "chat":
            return
        if not self.window.is_in_doubt(episode.transcript, usage, self.client.is_ollama):
            return
        padded_prompt = episode.prompt + truncation.padding(usage)
        padded_history = history_of(self.endpoint, padded_prompt, episode.opening_pictures, context)
        try:
            response = self.background.wait_for(self.client.ask_one_token(padded_history, episode.tools))
        except api.ModelAPIError as error:
            # A server that refuses what does not fit has dropped nothing. And a reply that is cut off after
            # one token may well be a malformed call, through no fault of the model's.
            if provider_errors.is_context_overflow(error) or provider_errors.is_malformed_call(error):
                return
            raise
        padded = responses.usage_of(response, self.endpoint.model.model_name)
        if padded["cost"]:  # it is paid for, but its tokens are not the episode's
            episode.record("usage", usage={**total([]), "cost": padded["cost"]})
        self.window.check(usage, padded)


def _size_of(response: messages.ModelResponse) -> int:
    """Return about how many bytes a response takes as it is sent back."""
    return len(json.dumps(responses.dump(response)["parts"]))
