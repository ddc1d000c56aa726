"""These models speak OpenAI's two formats, to it or to any other server. Importing them loads its SDK."""

import os
import re
from typing import Any

from openai import AsyncOpenAI, omit
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.vllm import VLLMProvider

from steelenv.runner.agents.clouds import azure_provider
from steelenv.runner.agents.responses import LLAMA_CPP, OLLAMA
from steelenv.runner.agents.servers import ServedModel

_FINGERPRINTS = {OLLAMA: re.compile("fp_ollama"), LLAMA_CPP: re.compile(r"b\d+-\w+")}
"""llama.cpp gives the number of its build, and its commit."""


class _ServerAwareStream(OpenAIStreamedResponse):
    def _map_provider_details(self, chunk: ChatCompletionChunk) -> dict[str, Any] | None:
        return _with_server(super()._map_provider_details(chunk), chunk.system_fingerprint)


class CompatibleModel(OpenAIChatModel):
    """A Chat Completions model whose responses say in their details if the server is Ollama or llama.cpp."""

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _ServerAwareStream

    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any] | None:
        return _with_server(super()._process_provider_details(response), response.system_fingerprint)


def compatible_model(served: ServedModel, key: str | None) -> Model:
    """Return the model, through pydantic-ai's own provider for its server."""
    provider = _provider(served, key)
    if served.api_format == "responses" and served.is_unknown_deployment:
        # The library would drop its reasoning in silence. One that has none refuses this, in the first check.
        reasons = OpenAIModelProfile(openai_supports_encrypted_reasoning_content=True)
        return OpenAIResponsesModel(served.name, provider=provider, profile=reasons)
    if served.api_format == "responses":
        return OpenAIResponsesModel(served.name, provider=provider)

    # Only the finish reason tells a whole stream from one that was cut. Some servers repeat their counts.
    profile = OpenAIModelProfile(
        openai_chat_streaming_requires_finish_reason=True, openai_chat_streaming_repeats_usage_totals=True
    )
    if served.provider.name == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel

        return OpenRouterModel(served.name, provider=provider, profile=profile)
    if served.provider.name == "openai":
        # Ollama ignores the newer name of `max_tokens`, and only OpenAI's reasoning models need it.
        known = provider.model_profile(served.name) or {}
        profile["openai_chat_supports_max_completion_tokens"] = bool(known.get("openai_supports_reasoning"))
        # A proxy may take what OpenAI would refuse, so the server decides.
        profile["openai_chat_function_tools_require_reasoning_off"] = False
    return CompatibleModel(served.name, provider=provider, profile=profile)


def without_openai_headers(headers: dict[str, Any], key: str | None) -> dict[str, Any]:
    """Return a request's headers, with an order to omit each that the SDK takes from OpenAI's variables.

    It would send them to any server, and they may hold a key.
    """
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)]
    given = {name.lower() for name in headers}
    omitted: dict[str, Any] = {}
    for name in names:
        if name and name.lower() not in given:
            omitted[name] = f"Bearer {key}" if key and name.lower() == "authorization" else omit
    return omitted | headers


def _provider(served: ServedModel, key: str | None) -> Provider[AsyncOpenAI]:
    if served.provider.name == "azure":
        return azure_provider(served, key)
    if served.provider.name == "openrouter":
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        return OpenRouterProvider(api_key=key, base_url=served.url)
    if served.provider.name == "vllm":
        return VLLMProvider(api_key=key, base_url=served.url)
    if served.provider.name == "ollama":
        return OllamaProvider(api_key=key, base_url=served.url)
    return OpenAIProvider(api_key=key, base_url=served.url)


def _with_server(details: dict[str, Any] | None, fingerprint: object) -> dict[str, Any] | None:
    for server, pattern in _FINGERPRINTS.items():
        if pattern.fullmatch(str(fingerprint)):
            return {**(details or {}), "server": server}
    return details
