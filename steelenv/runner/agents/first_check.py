"""Before a run, a tiny episode's history finds out whether the server can play a real one.

Servers word their refusals in their own ways. So a refused request is sent again with one thing after another
left out, and the first that is taken shows what the trouble was.
"""

import asyncio
import io
import time
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PIL import Image
from pydantic_ai import exceptions as api
from pydantic_ai import messages

from steelenv.contract.tools import BUDGET, Reply
from steelenv.errors import HarnessError, printable
from steelenv.runner.agents import advice, provider_errors
from steelenv.runner.agents.background import BackgroundLoop
from steelenv.runner.agents.history import opening_request, tool_results
from steelenv.runner.agents.model_client import History, ModelClient, Tools
from steelenv.runner.agents.responses import LLAMA_CPP, OLLAMA

T = TypeVar("T")

_PROMPT = "Say OK, and call no tool."
_CALL_ID = "check0001"
"""Mistral's format takes only an id of nine letters and digits."""
_TIMEOUT = 300
"""A server has this many seconds to answer, in which it may have to load its model and read a picture."""
_TRIES = 3
"""An error may be a hiccup, but a server that is down should be reported within seconds."""
_LONGEST_WAIT = 10
"""A server that asks for a wait of more seconds than this is tried again after this many."""
_PICTURE_SIDE = 448
"""Every model takes a picture this many pixels wide, and reads it as 64 tokens or more."""
_PLACEHOLDER_TOKENS = 16
"""A server that drops a picture may leave a mark, such as `[img-0]`, of fewer tokens than this."""
_PICTURE_COUNTERS = ("vllm", "bedrock")
"""These providers' servers may have a low limit on the pictures in a request."""


@dataclass(frozen=True, kw_only=True)
class _Probe:
    """A probe is what one request of the check holds."""

    tools: Tools
    pictures: int
    has_system: bool


@dataclass(frozen=True, kw_only=True)
class _Suspect:
    """A suspect is one thing that a server may refuse."""

    probe_without: _Probe
    advice: str


def check_server(client: ModelClient, background: BackgroundLoop, tools: Tools, with_picture: bool) -> None:
    """Raise, with a line that says what to do, unless the server takes what an episode will send.

    A server that stays busy is alive, and is left to the episodes' own retries.
    """
    options = client.endpoint.options
    pictures = 1 if with_picture and options.pictures != 0 else 0
    _Check(client, background).run(_Probe(tools=tools, pictures=pictures, has_system=bool(options.system)))


class _Check:
    """This is the first check of one server."""

    def __init__(self, client: ModelClient, background: BackgroundLoop) -> None:
        self.client = client
        self.endpoint = client.endpoint
        self.background = background

    def run(self, probe: _Probe) -> None:
        error = self._lasting_error(probe)
        if error and provider_errors.is_busy(error):
            return
        if error:
            raise self._failure(
                provider_errors.describe(error, with_advice=False), self._advice(probe, error)
            )
        if probe.tools and probe.pictures and self.endpoint.served.provider.name in _PICTURE_COUNTERS:
            self._require_many_pictures(probe)
        if probe.tools and self.client.server == LLAMA_CPP:
            self._require_tools_are_read(probe.tools)
        if probe.pictures and self.client.server == OLLAMA:
            self._require_picture_is_read()

    def _lasting_error(self, probe: _Probe) -> Exception | None:
        """Return the probe's error, once more tries have not cleared it."""
        error = self._error(probe)
        for failures in range(1, _TRIES):
            if not (isinstance(error, api.ModelHTTPError) and provider_errors.is_transient(error)):
                break
            time.sleep(min(provider_errors.wait_after(error, failures), _LONGEST_WAIT))
            error = self._error(probe)
        return error

    def _error(self, probe: _Probe) -> Exception | None:
        """Send the probe once, and return its error if the server does not take it."""
        try:
            self._wait_for(self.client.ping(self._history(probe), probe.tools, probe.has_system))
        except HarnessError:
            raise
        except Exception as error:
            # A malformed call is the model's slip, so the request has reached it.
            return None if provider_errors.is_malformed_call(error) else error
        return None

    def _advice(self, probe: _Probe, error: Exception) -> str:
        """Return what to do about the probe's error, which may be nothing."""
        if known := advice.for_error(error) or advice.for_endpoint(self.endpoint.served, error):
            return known
        if provider_errors.may_be_about_content(error):
            for suspect in _suspects(probe):
                if self._error(suspect.probe_without) is None:
                    return suspect.advice
        return ""

    def _require_many_pictures(self, probe: _Probe) -> None:
        """Raise if the server counts pictures, and takes fewer than a usual episode may send."""
        count = min(self.endpoint.options.pictures or BUDGET, BUDGET)
        error = self._error(replace(probe, pictures=count)) if count > 1 else None
        if error and provider_errors.is_too_many_pictures(error):
            raise self._failure(provider_errors.describe(error, with_advice=False), advice.for_error(error))

    def _require_tools_are_read(self, tools: Tools) -> None:
        """Raise if llama.cpp leaves out the tools, as it does in silence when a chat template has none."""
        if self._tokens_added(_Probe(tools=tools, pictures=0, has_system=False)) == 0:
            raise self._failure("its chat template leaves out the tools", advice.NO_TOOLS)

    def _require_picture_is_read(self) -> None:
        """Raise if Ollama leaves out a picture, as it may in silence for a model of text alone."""
        added = self._tokens_added(_Probe(tools=[], pictures=1, has_system=False))
        if added is not None and added < _PLACEHOLDER_TOKENS:
            raise self._failure("it leaves out a picture without saying so", advice.NO_PICTURES)

    def _tokens_added(self, probe: _Probe) -> int | None:
        """Return how far the probe's tools and pictures raise the server's count of a prompt, if it says."""
        bare: History = [opening_request(_PROMPT, [], self.endpoint.api_format)]
        full: History = [opening_request(_PROMPT, [_picture()] * probe.pictures, self.endpoint.api_format)]
        try:
            before = self._wait_for(self.client.ask_one_token(bare, [])).usage.input_tokens
            after = self._wait_for(self.client.ask_one_token(full, probe.tools)).usage.input_tokens
        except api.ModelAPIError:  # it is busy, or one token of a call could not be parsed
            return None
        return after - before if before and after else None

    def _history(self, probe: _Probe) -> History:
        """Return an episode in small: with tools, it has a call whose result holds the pictures."""
        api_format = self.endpoint.api_format
        pictures = (_picture(),) * probe.pictures
        if not probe.tools:
            return [opening_request(_PROMPT, pictures, api_format)]
        call = messages.ToolCallPart(probe.tools[0]["name"], {}, _CALL_ID)
        return [
            opening_request(_PROMPT, [], api_format),
            messages.ModelResponse([call]),
            messages.ModelRequest(tool_results([(call, Reply("Done.", images=pictures))], api_format)),
            # Providers want the latest turn's calls signed by the model, and no model has made this one.
            messages.ModelResponse([messages.TextPart("OK")]),
            opening_request(_PROMPT, [], api_format),
        ]

    def _wait_for(self, request: Coroutine[Any, Any, T]) -> T:
        try:
            return self.background.wait_for(asyncio.wait_for(request, _TIMEOUT))
        except TimeoutError:
            raise self._failure(f"no answer in {_TIMEOUT} seconds") from None

    def _failure(self, cause: str, remedy: str = "") -> HarnessError:
        server = printable(f"{self.endpoint.model.model_name} at {self.endpoint.url}")
        return HarnessError(f"{server}: {advice.joined(cause, remedy)}")


def _suspects(probe: _Probe) -> Iterator[_Suspect]:
    """Yield each thing that the probe holds. The probe without it also lacks those before it."""
    if probe.pictures:
        probe = replace(probe, pictures=0)
        yield _Suspect(probe_without=probe, advice=advice.NO_PICTURES)
    if probe.has_system:
        probe = replace(probe, has_system=False)
        yield _Suspect(probe_without=probe, advice=advice.NO_SYSTEM)
    if probe.tools:
        yield _Suspect(probe_without=replace(probe, tools=[]), advice=advice.NO_TOOLS)


def _picture() -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (_PICTURE_SIDE, _PICTURE_SIDE), "white").save(file, "PNG")
    return file.getvalue()
