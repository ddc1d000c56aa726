"""This module sets up the models of Bedrock, Vertex and Azure, which sign in by their clouds' own SDKs.

Looking for credentials may take a request, to a machine's metadata server for one. So it waits until the
model is first asked.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic_ai.models import Model

from steelenv.errors import HarnessError, InputError
from steelenv.runner.agents.agent import LONGEST_REQUEST
from steelenv.runner.agents.servers import ServedModel

if TYPE_CHECKING:
    from pydantic_ai.providers.azure import AzureProvider

_MOST_BEDROCK_REQUESTS = 1000
"""Each holds a thread and a connection. The libraries' limits, 40 and 10, would hold a run back."""
_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"


@dataclass(frozen=True, kw_only=True)
class BedrockModel:
    model: Model
    sign_in: Callable[[], None]
    """It must be called on the event loop before a request. Only the first call does anything."""


@dataclass(frozen=True, kw_only=True)
class VertexPlace:
    project: str
    location: str


def bedrock_model(served: ServedModel) -> BedrockModel:
    """Return a model of Bedrock's Converse API, whose client has no credentials until it signs in."""
    _require_extra("bedrock", module="boto3", requirement="boto3>=1.42.63")
    import anyio.to_thread
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    session = boto3.Session(
        region_name=os.environ.get("AWS_REGION") or None
    )  # boto3 reads only the older name
    if not session.region_name:
        raise InputError("Bedrock needs a region: set AWS_REGION")
    unsigned = session.client(
        "bedrock-runtime", endpoint_url=served.url, config=Config(signature_version=UNSIGNED)
    )
    provider = BedrockProvider(bedrock_client=unsigned)

    @cache
    def sign_in() -> None:
        if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
            raise HarnessError(
                "there are no AWS credentials: set AWS_BEARER_TOKEN_BEDROCK or AWS_PROFILE, or an access key"
            )
        config = Config(
            retries={"total_max_attempts": 1},  # the loop is the one layer that retries
            read_timeout=LONGEST_REQUEST,
            max_pool_connections=_MOST_BEDROCK_REQUESTS,
        )
        provider.client = session.client("bedrock-runtime", endpoint_url=served.url, config=config)
        anyio.to_thread.current_default_thread_limiter().total_tokens = _MOST_BEDROCK_REQUESTS

    return BedrockModel(model=BedrockConverseModel(served.name, provider=provider), sign_in=sign_in)


def vertex_place() -> VertexPlace:
    """Return the project and the location. Without them the SDK would sign in at once, to look them up."""
    _require_extra("vertex", module="google.auth", requirement="google-auth[requests]")
    project = os.environ.get("GOOGLE_CLOUD_PROJECT")
    if not project:
        raise InputError("Vertex needs a project: set GOOGLE_CLOUD_PROJECT")
    return VertexPlace(project=project, location=os.environ.get("GOOGLE_CLOUD_LOCATION") or "global")


def azure_provider(served: ServedModel, key: str | None) -> "AzureProvider":
    """Return the provider of Azure's v1 API. With no key, it signs in by Microsoft Entra ID."""
    from openai import AsyncOpenAI
    from pydantic_ai.providers.azure import AzureProvider

    if not served.url:
        raise InputError("Azure needs your resource's URL: set AZURE_OPENAI_ENDPOINT, or --steelenv-base-url")
    # The v1 API takes OpenAI's plain client, as the provider itself makes one when it is given a key.
    client: Any = AsyncOpenAI(base_url=served.url, api_key=key or _entra_tokens())
    return AzureProvider(openai_client=client)


def _entra_tokens() -> Callable[[], Awaitable[str]]:
    """Return a function that gives a current token."""
    _require_extra("azure", "azure.identity", "azure-identity", case="with no AZURE_OPENAI_API_KEY, ")
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    token = get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)
    return lambda: asyncio.to_thread(token)


def _require_extra(extra: str, module: str, requirement: str, case: str = "") -> None:
    try:
        import_module(module)
    except ImportError:
        raise InputError(
            f"{case}{extra}: needs steelenv's `{extra}` extra; add it with: pip install '{requirement}'"
        ) from None
